# Stands in for the vDSO's clock_gettime and gettimeofday. machine-code.ts holds what this assembles to.
# The lab's time is min(CLOCK_MONOTONIC + shift, limit), and its wall clock is that plus epoch. All are nanoseconds.
.intel_syntax noprefix
.text
shift:  .quad 0
limit:  .quad 0
epoch:  .quad 0

gettimeofday:                           # rdi: where to put it
        mov     rsi, rdi
        test    rsi, rsi
        jz      done
        mov     r8, [rip + epoch]
        mov     r9d, 1000               # its fraction is in microseconds
        jmp     read

clock_gettime:                          # edi: which clock; rsi: where to put it
        cmp     edi, 6
        ja      other
        mov     eax, 0b1100011          # the wall and the steady clock, fine and coarse
        bt      eax, edi
        jnc     other
        xor     r8d, r8d
        mov     eax, 0b0100001          # the wall clocks
        bt      eax, edi
        cmovc   r8, [rip + epoch]
        mov     r9d, 1

read:   mov     r10, [rip + shift]
        mov     edi, 1                  # CLOCK_MONOTONIC
        mov     eax, 228                # the system call clock_gettime
        syscall
        imul    rax, [rsi], 1000000000
        add     rax, [rsi + 8]
        add     rax, r10
        mov     rdx, [rip + limit]
        cmp     r10, [rip + shift]      # again, if the clock was set meanwhile
        jne     read
        cmp     rax, rdx
        cmovg   rax, rdx
        add     rax, r8
        xor     edx, edx
        mov     ecx, 1000000000
        div     rcx
        mov     [rsi], rax
        mov     eax, edx
        xor     edx, edx
        div     r9d
        mov     [rsi + 8], rax
done:   xor     eax, eax
        ret

other:  mov     eax, 228                # such as CPU time, which is left alone
        syscall
        ret
