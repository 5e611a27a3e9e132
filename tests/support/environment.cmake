# ctest reads this before it runs any test. Hundreds of their jobs fail on purpose.
set(ENV{SLUICE_RECORDS} none)
# Every correct program of the suite thus tries the deadlock diagnosis, and a false proof fails it.
set(ENV{SLUICE_DEADLOCK_MS} 50)
