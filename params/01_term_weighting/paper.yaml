# The paper's protocol: every page, many dimensions and CLUTO's ten trials.
# With a copy of BankSearch, add: -p corpus path/to/banksearch -p classes A,B,C,D,E,F,G,H,I,J
dimensions: [100, 200, 500, 1000, 2000, 5000]
top_n: [1, 2, 3, 5, 8, 12, 20]
trials: 10
repeats: 20
n_seeds: 5
