"""The tracking methods: observations in, a solution out. `contract` says what each must do."""
