# SPDX-License-Identifier: GPL-2.0
# The built-in groups, as initialisers of a name and the text of its file.
GROUP_FILES := $(sort $(wildcard groups/*.ini))

$(BUILD)/groups.inc: groups
	$(call say,GROUPS)
	@mkdir -p $(@D)
	$(Q)printf '{ "%s", (const char[]){\n#embed <%s> suffix(,)\n0 } },\n' \
		$(foreach file,$(GROUP_FILES),$(file) $(file)) > $@

$(BUILD)/user/catalog/group.o: $(BUILD)/groups.inc
