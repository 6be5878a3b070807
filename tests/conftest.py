from hypothesis.internal.conjecture import providers

# Hypothesis draws on the constants of whichever of our modules are loaded, and has no setting against it. Seeded
# examples would then change with the order of the tests, and with the checkout's path.
providers.is_local_module_file = lambda path: False
