#compdef bpfpersist
# SPDX-License-Identifier: GPL-2.0
# bpfpersist itself knows its options, groups, events and traces.

local -a offers
offers=(${(f)"$($words[1] complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
compadd -a offers || _files
