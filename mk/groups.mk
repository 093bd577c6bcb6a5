# SPDX-License-Identifier: GPL-2.0
# The built-in groups, as initialisers of a name and the text of its file.
GROUP_FILES := $(sort $(wildcard groups/*.ini))

$(BUILD)/groups.inc: $(GROUP_FILES) groups
	$(call say,GROUPS)
	@mkdir -p $(@D)
	$(Q)for file in $(GROUP_FILES); do \
		echo "{ \"$$file\","; sed 's/["\\]/\\&/g; s/.*/"&\\n"/' $$file; echo '},'; \
	done > $@

$(BUILD)/user/catalog/group.o: $(BUILD)/groups.inc
