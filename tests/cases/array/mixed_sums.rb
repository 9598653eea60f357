# Once a float is met, integers and rationals are added with compensation too.
p [0.1, 4r, 0.1].sum, [4r, 0.1, 0.1].sum, [0.1, 1r / 3, 2**70, 0.2, -(2**70)].sum, [1, 1r / 2].sum
p ([1] * 10).sum(0.1), ([0.1, 1r / 10] * 10).sum, [0.1, 2i, 0.2].sum, [1r / 2].sum(0.25)
