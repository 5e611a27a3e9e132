# ctest reads this before it runs any test. Hundreds of their jobs fail on purpose.
set(ENV{SLUICE_RECORDS} none)
