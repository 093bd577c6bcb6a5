# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# bpfpersist itself knows its options, groups, events and traces.

_bpfpersist() {
	local line=${COMP_LINE:0:COMP_POINT} words word
	read -ra words <<<"${line//[\"\']/}"
	[[ $line != *' ' ]] || words+=('')
	word=${words[-1]}
	mapfile -t COMPREPLY < <("$1" complete -- "${words[@]:1}" 2>/dev/null)
	# Readline replaces only $2, which begins after the word's last colon or equals sign.
	COMPREPLY=("${COMPREPLY[@]#"${word%"$2"}"}")
}

complete -o default -F _bpfpersist bpfpersist
