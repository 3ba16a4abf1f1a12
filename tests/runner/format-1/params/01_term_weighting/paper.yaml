# The paper's protocol: every page, many dimensions, CLUTO's ten trials, and enough seeds for tight intervals.
# With a copy of BankSearch, add: -p corpus path/to/banksearch -p classes A,B,C,D,E,F,G,H,I,J
top_n: [1, 2, 3, 5, 8, 12, 20]
dimensions: [100, 200, 500, 1000, 2000, 5000]
trials: 10
repeats: 20
