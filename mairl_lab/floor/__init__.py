"""The second kind of world: a continuous floor, with what each layer of the lab needs to know of it."""
