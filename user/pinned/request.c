// SPDX-License-Identifier: GPL-2.0
#include "pinned/request.h"

/* The numbers of enum req_op that have never changed. */
enum {
	OP_READ = 0,
	OP_WRITE = 1,
	OP_FLUSH = 2,
	OP_DISCARD = 3,
	OP_SECURE_ERASE = 5,
	OP_WRITE_ZEROES = 9,
	OP_DRIVER_IN = 34,
	OP_DRIVER_OUT = 35,
};

/* The field grew by a byte with each addition of letters. */
#define SIZE_WITH_ATOMIC 9
#define SIZE_WITH_ZONES 10

bool request_is_passthrough(u32 flags)
{
	return (u8)flags == OP_DRIVER_IN || (u8)flags == OP_DRIVER_OUT;
}

static const char *zone_letters(const struct dialect *dialect, u8 operation)
{
	if (operation == dialect->zone_append)
		return "ZA";
	if (operation == dialect->zone_open)
		return "ZO";
	if (operation == dialect->zone_close)
		return "ZC";
	if (operation == dialect->zone_finish)
		return "ZF";
	if (operation == dialect->zone_reset)
		return "ZR";
	return operation == dialect->zone_reset_all ? "ZRA" : "N";
}

static const char *operation_letters(const struct dialect *dialect, u8 operation, u32 field_size)
{
	switch (operation) {
	case OP_READ:
		return "R";
	case OP_WRITE:
		return "W";
	case OP_FLUSH:
		return "F";
	case OP_DISCARD:
		return "D";
	case OP_SECURE_ERASE:
		return "DE";
	case OP_WRITE_ZEROES:
		return dialect->names_write_zeroes ? "WZ" : "N";
	default:
		return field_size >= SIZE_WITH_ZONES ? zone_letters(dialect, operation) : "N";
	}
}

static char *add_if_set(char *letters, u32 flags, u8 bit, char letter)
{
	if (bit < 32 && flags >> bit & 1)
		*letters++ = letter;
	return letters;
}

void request_letters(const struct dialect *dialect, u32 flags, u32 field_size, char *letters)
{
	letters = add_if_set(letters, flags, dialect->preflush_bit, 'F');
	letters = stpcpy(letters, operation_letters(dialect, flags, field_size));
	letters = add_if_set(letters, flags, dialect->fua_bit, 'F');
	letters = add_if_set(letters, flags, dialect->readahead_bit, 'A');
	letters = add_if_set(letters, flags, dialect->sync_bit, 'S');
	letters = add_if_set(letters, flags, dialect->meta_bit, 'M');
	if (field_size >= SIZE_WITH_ATOMIC)
		letters = add_if_set(letters, flags, dialect->atomic_bit, 'U');
	*letters = '\0';
}

#define STATUS_ZONE_RESOURCE 14
#define STATUS_INVALID 19

int request_error(const struct dialect *dialect, u64 status)
{
	/* Without STATUS_ZONE_RESOURCE, which never had an errno. */
	static const u8 errors[] = {
		0,	EOPNOTSUPP, ETIMEDOUT,	  ENOSPC,    ENOLINK, EREMOTEIO,
		EBADE,	ENODATA,    EILSEQ,	  ENOMEM,    EIO,     EREMCHG,
		EAGAIN, EBUSY,	    ETOOMANYREFS, EOVERFLOW, ENODEV,  ETIME,
	};

	if (status == STATUS_INVALID)
		return -EINVAL;
	if (dialect->has_zone_resource_status && status >= STATUS_ZONE_RESOURCE &&
	    status-- == STATUS_ZONE_RESOURCE)
		return 0;
	return status < G_N_ELEMENTS(errors) ? -errors[status] : -EIO;
}
