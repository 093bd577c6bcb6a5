# SPDX-License-Identifier: GPL-2.0
# Installing and packaging. The commands' man pages are the binary's own output.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/bpfpersist
UNITDIR ?= $(PREFIX)/lib/systemd/system
BASH_COMPLETION ?= $(DATADIR)/bash-completion/completions/bpfpersist
ZSH_COMPLETION ?= $(DATADIR)/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_bpfpersist
# A package that others install should name whoever answers for it.
MAINTAINER ?= bpfpersist maintainers <bpfpersist@example.org>

UNITS := $(wildcard packaging/*.service)
RELEASE := bpfpersist-$(VERSION)
RELEASE_FILES := .ci .clang-format .clang-tidy CHANGELOG.md LICENSE Makefile README.md bpf docs \
	groups mk packaging pyproject.toml tests user vmlinux
# Debian takes these for granted.
BUILD_PACKAGES = $(filter-out libc6-dev make,$(shell sed -n 's/^build\t//p' mk/packages))
comma := ,

.PHONY: install uninstall dist deb docs

$(BUILD)/man/bpfpersist.8: $(BUILD)/bpfpersist
	$(call say,MAN)
	$(Q)rm -rf $(@D) && mkdir $(@D)
	$(Q)for command in $$($< complete -- ''); do \
		$< help $$command --format man > $(@D)/bpfpersist-$$command.8 || exit; \
	done
	$(Q)$< help --format man > $@

install: all $(BUILD)/man/bpfpersist.8
	install -D -t $(DESTDIR)$(BINDIR) $(BUILD)/bpfpersist packaging/bpfpersist-save
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man8 $(BUILD)/man/*.8 packaging/*.8
	install -D -m 644 -t $(DESTDIR)$(UNITDIR) $(UNITS)
	install -D -m 644 packaging/completion.bash $(DESTDIR)$(BASH_COMPLETION)
	install -D -m 644 packaging/completion.zsh $(DESTDIR)$(ZSH_COMPLETION)
	install -D -m 644 -t $(DESTDIR)$(DOCDIR) README.md
	install -D -m 644 -t $(DESTDIR)$(DOCDIR)/docs docs/*
	install -D -m 644 -t $(DESTDIR)$(DOCDIR)/examples packaging/*.conf

uninstall:
	rm -f $(addprefix $(DESTDIR)$(BINDIR)/,bpfpersist bpfpersist-save)
	rm -f $(addprefix $(DESTDIR)$(MANDIR)/man8/,bpfpersist.8 bpfpersist-*.8)
	rm -f $(addprefix $(DESTDIR)$(UNITDIR)/,$(notdir $(UNITS)))
	rm -f $(DESTDIR)$(BASH_COMPLETION) $(DESTDIR)$(ZSH_COMPLETION)
	rm -f $(addprefix $(DESTDIR)$(DOCDIR)/,README.md $(wildcard docs/*) \
		$(patsubst packaging/%,examples/%,$(wildcard packaging/*.conf)))
	-rmdir $(addprefix $(DESTDIR)$(DOCDIR)/,docs examples) $(DESTDIR)$(DOCDIR)

docs: $(BUILD)/bpfpersist
	$< help --format markdown > docs/commands.md

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(RELEASE).tar.gz --sort=name --owner=0 --group=0 --exclude=__pycache__ \
		--transform='s,^,$(RELEASE)/,S' $(RELEASE_FILES)

deb: dist
	@mk/install-packages build deb
	rm -rf $(BUILD)/$(RELEASE)
	tar -xf $(BUILD)/$(RELEASE).tar.gz -C $(BUILD)
	cp -r packaging/debian $(BUILD)/$(RELEASE)
	sed -i -e 's/@VERSION@/$(VERSION)/; s/@MAINTAINER@/$(MAINTAINER)/' -e "s/@DATE@/$$(date -R)/" \
		-e 's/@BUILD_PACKAGES@/$(subst $() ,$(comma) ,$(BUILD_PACKAGES))/' \
		$(addprefix $(BUILD)/$(RELEASE)/debian/,control changelog)
	cd $(BUILD)/$(RELEASE) && env -u MAKEFLAGS -u BUILD dpkg-buildpackage --build=binary --no-sign
	rm -rf $(BUILD)/$(RELEASE)
