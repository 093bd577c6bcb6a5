// SPDX-License-Identifier: GPL-2.0
/* Retransmits and resets by peer, and dropped packets by reason. */
#include <arpa/inet.h>

#include "stream/field.h"
#include "stream/kallsyms.h"
#include "views/grouper.h"
#include "views/tally.h"

enum trouble {
	RETRANSMIT,
	RESET_SENT,
	RESET_RECEIVED,
	TROUBLES
};

static const struct {
	const char *name;
	enum trouble trouble;
} tcp_events[] = {
	{ "tcp:tcp_retransmit_skb", RETRANSMIT },
	{ "tcp:tcp_retransmit_synack", RETRANSMIT },
	{ "tcp:tcp_send_reset", RESET_SENT },
	{ "tcp:tcp_receive_reset", RESET_RECEIVED },
};

struct peer_row {
	struct tally_key key; /* address */
	u64 counts[TROUBLES];
	u64 last;
	struct portion *ports;
};

struct drop_row {
	struct tally_key key; /* reason */
	u64 count;
	u64 last;
	struct portion *places;
};

struct net {
	struct grouper grouper;
	struct tally *peers;
	struct tally *drops;
	struct tally *portions;
	bool has_tcp;
	const struct event_type *drop_type;
	struct field reason, location;
};

struct tcp_event {
	struct net *view;
	enum trouble trouble;
	struct field saddr, daddr, daddr_v6, sport, dport;
};

/* An IPv4 address comes mapped into IPv6. Newer events have a struct sockaddr instead. */
static struct sockaddr_in6 read_end(const struct event *event, const struct field *address,
				    const struct field *address_v6, const struct field *port)
{
	struct sockaddr_in6 end = { .sin6_port = htons(field__number(port, event)) };
	struct sockaddr_in v4;
	size_t size;
	const char *bytes = field__bytes(address_v6->size ? address_v6 : address, event, &size);

	if (size == sizeof(end.sin6_addr))
		memcpy(&end.sin6_addr, bytes, size);
	if (size != sizeof(end))
		return end;
	memcpy(&end, bytes, size);
	if (end.sin6_family == AF_INET) {
		memcpy(&v4, bytes, sizeof(v4));
		end.sin6_addr = (struct in6_addr){ .s6_addr32 = { 0, 0, htonl(0xffff),
								  v4.sin_addr.s_addr } };
	}
	return end;
}

static void on_tcp(void *data, const struct event *event)
{
	const struct tcp_event *tcp = data;
	struct net *view = tcp->view;
	struct sockaddr_in6 peer = read_end(event, &tcp->daddr, &tcp->daddr_v6, &tcp->dport);
	struct sockaddr_in6 local = read_end(event, &tcp->saddr, &(struct field){ 0 }, &tcp->sport);
	char address[INET6_ADDRSTRLEN];
	struct peer_row *row;

	if (!grouper__event(&view->grouper, event))
		return;
	if (IN6_IS_ADDR_V4MAPPED(&peer.sin6_addr))
		inet_ntop(AF_INET, &peer.sin6_addr.s6_addr32[3], address, sizeof(address));
	else
		inet_ntop(AF_INET6, &peer.sin6_addr, address, sizeof(address));
	row = tally__get(view->peers, pass__intern(view->grouper.pass, address, sizeof(address)),
			 0);
	row->counts[tcp->trouble]++;
	row->last = event->time;
	/* The lower port is the service's; the other changes with each connection. */
	portions__add(view->portions, &row->ports,
		      pass__format(view->grouper.pass, ":%u",
				   MIN(ntohs(peer.sin6_port), ntohs(local.sin6_port))),
		      1);
}

static void on_drop(void *data, const struct event *event)
{
	struct net *view = data;
	const struct kernel_symbol *place = kallsyms__find(pass__info(view->grouper.pass)->kallsyms,
							   field__number(&view->location, event));
	struct drop_row *row;

	if (!grouper__event(&view->grouper, event))
		return;
	row = tally__get(view->drops, NULL, field__number(&view->reason, event));
	row->count++;
	row->last = event->time;
	if (place)
		portions__add(view->portions, &row->places, place->name, 1);
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct net *view = pass__alloc(pass, sizeof(*view));

	view->grouper = grouper__of(pass, options, BY_COMM);
	view->peers = tally__new(pass, sizeof(struct peer_row), NULL);
	view->drops = tally__new(pass, sizeof(struct drop_row), NULL);
	view->portions = portions__new(pass);
	for (size_t i = 0; i < G_N_ELEMENTS(tcp_events); i++) {
		struct tcp_event *tcp = pass__alloc(pass, sizeof(*tcp));
		const struct event_type *type =
			pass__on_event(pass, tcp_events[i].name, on_tcp, tcp);

		*tcp = (struct tcp_event){
			.view = view,
			.trouble = tcp_events[i].trouble,
			.saddr = field__find(type, "saddr"),
			.daddr = field__find(type, "daddr"),
			.daddr_v6 = field__find(type, "daddr_v6"),
			.sport = field__find(type, "sport"),
			.dport = field__find(type, "dport"),
		};
		view->has_tcp |= type != NULL;
	}
	view->drop_type = pass__on_event(pass, "skb:kfree_skb", on_drop, view);
	view->reason = field__find(view->drop_type, "reason");
	view->location = field__find(view->drop_type, "location");
	return view->has_tcp || view->drop_type ? view : NULL;
}

static const struct column peer_columns[] = {
	{ "peer", "peer", .type = CELL_TEXT },
	{ "retransmits", "retransmits", .type = CELL_COUNT },
	{ "resets_sent", "resets sent", .type = CELL_COUNT },
	{ "resets_received", "resets received", .type = CELL_COUNT },
	{ "last", "last at", .type = CELL_TIME },
	{ "ports", "by port", CELL_PARTS, .part_type = CELL_COUNT },
	{ 0 },
};

static void add_peers(struct net *view, struct report *report)
{
	struct table *table = report__add_table(report, "peers", "TCP retransmits and resets");

	table__add_columns(table, peer_columns);
	table->order = "retransmits";
	for_each_tallied(struct peer_row, row, view->peers) {
		table__put_text(table, row->key.owner);
		for (int trouble = 0; trouble < TROUBLES; trouble++)
			table__put_number(table, row->counts[trouble]);
		table__put_number(table, row->last);
		table__put_portions(table, row->ports, 3);
	}
}

/* The reasons are numbered anew by each kernel, whose format lists them as { 2, "NAME" }. */
static const char *reason_name(struct net *view, u64 reason)
{
	struct pass *pass = view->grouper.pass;
	g_autofree char *entry = g_strdup_printf("{ %llu, \"", reason);
	const char *name = strstr(view->drop_type->format_text, entry);

	if (!name)
		return pass__format(pass, "reason %llu", reason);
	name += strlen(entry);
	return pass__intern(pass, name, strcspn(name, "\""));
}

static const struct column drop_columns[] = {
	{ "reason", "reason", .type = CELL_TEXT },
	{ "count", "packets", .type = CELL_COUNT },
	{ "last", "last at", .type = CELL_TIME },
	{ "places", "dropped in", CELL_PARTS, .part_type = CELL_COUNT },
	{ 0 },
};

static void add_drops(struct net *view, struct report *report)
{
	struct table *table = report__add_table(report, "drops", "Dropped packets");

	table__add_columns(table, drop_columns);
	table->order = "count";
	for_each_tallied(struct drop_row, row, view->drops) {
		table__put_text(table, reason_name(view, row->key.detail));
		table__put_number(table, row->count);
		table__put_number(table, row->last);
		table__put_portions(table, row->places, 3);
	}
}

static void finish(void *data, struct report *report)
{
	struct net *view = data;

	if (view->has_tcp)
		add_peers(view, report);
	if (view->drop_type)
		add_drops(view, report);
}

const struct view net_view = {
	.name = "net",
	.summary = "TCP retransmits and resets by peer, and dropped packets by reason",
	.attach = "net",
	.start = start,
	.finish = finish,
};
