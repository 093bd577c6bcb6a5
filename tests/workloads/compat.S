/* SPDX-License-Identifier: GPL-2.0 */
/* A 32-bit program: write(0x1000, 0x2000, 0x3000) with three more arguments, then exit(0). */
	.globl _start
_start:
#ifdef __i386__
	mov $4, %eax
	mov $0x1000, %ebx
	mov $0x2000, %ecx
	mov $0x3000, %edx
	mov $0x4000, %esi
	mov $0x5000, %edi
	mov $0x6000, %ebp
	int $0x80
	mov $1, %eax
	mov $0, %ebx
	int $0x80
#else
	mov r7, #4
	mov r0, #0x1000
	mov r1, #0x2000
	mov r2, #0x3000
	mov r3, #0x4000
	mov r4, #0x5000
	mov r5, #0x6000
	svc #0
	mov r7, #1
	mov r0, #0
	svc #0
#endif
