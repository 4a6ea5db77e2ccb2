// The same as x64.S, line for line where the processor allows.
.text
shift:  .quad 0
limit:  .quad 0
epoch:  .quad 0

gettimeofday:                           // x0: where to put it
        mov     x1, x0
        cbz     x1, done
        ldr     x3, epoch
        mov     x4, #1000               // its fraction is in microseconds
        b       read

clock_gettime:                          // w0: which clock; x1: where to put it
        cmp     w0, #6
        b.hi    other
        mov     w2, #0b1100011          // the wall and the steady clock, fine and coarse
        lsr     w2, w2, w0
        tbz     w2, #0, other
        mov     w2, #0b0100001          // the wall clocks
        lsr     w2, w2, w0
        tst     w2, #1
        ldr     x3, epoch
        csel    x3, x3, xzr, ne
        mov     x4, #1

read:   ldr     x5, shift
        mov     x0, #1                  // CLOCK_MONOTONIC
        mov     x8, #113                // the system call clock_gettime
        svc     #0
        ldp     x6, x7, [x1]
        mov     x9, #0xca00
        movk    x9, #0x3b9a, lsl #16    // 1,000,000,000
        madd    x6, x6, x9, x7
        add     x6, x6, x5
        ldr     x7, limit
        dmb     ishld
        ldr     x2, shift               // again, if the clock was set meanwhile
        cmp     x2, x5
        b.ne    read
        cmp     x6, x7
        csel    x6, x7, x6, gt
        add     x6, x6, x3
        udiv    x7, x6, x9
        msub    x6, x7, x9, x6
        udiv    x6, x6, x4
        stp     x7, x6, [x1]
done:   mov     w0, #0
        ret

other:  mov     x8, #113                // such as CPU time, which is left alone
        svc     #0
        ret
