"""Paper 1: Direct clustering beside CLUTO and k-means, and the cost of reading and weighting pages."""

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from benchmarks.harness import Finding, first_seconds, reference, seconds, unpacked
from benchmarks.peers import soup_texts
from webclust import read_documents
from webclust.clustering import DirectClustering
from webclust.evaluation import f_measure, score
from webclust.text import count_terms
from webclust.weighting import weigh

# Entropy and purity at k = 5, 10, 15 and 20, from Zhao and Karypis, "Criterion Functions for Document Clustering".
PUBLISHED = {
    "k1a": [(0.48, 0.49), (0.39, 0.61), (0.35, 0.66), (0.32, 0.70)],
    "k1b": [(0.20, 0.83), (0.12, 0.91), (0.12, 0.92), (0.12, 0.92)],
    "wap": [(0.48, 0.50), (0.39, 0.60), (0.35, 0.66), (0.33, 0.68)],
    "tr31": [(0.39, 0.69), (0.22, 0.85), (0.18, 0.87), (0.17, 0.88)],
    "tr41": [(0.36, 0.71), (0.24, 0.79), (0.18, 0.85), (0.15, 0.87)],
    "re0": [(0.51, 0.48), (0.40, 0.63), (0.37, 0.66), (0.34, 0.68)],
    "hitech": [(0.67, 0.54), (0.61, 0.58), (0.60, 0.58), (0.57, 0.59)],
}


def cluto_matrices():
    return {
        name: (sparse.load_npz(reference(f"cluto/{name}.npz")), reference(f"cluto/{name}.labels").read_text().split())
        for name in PUBLISHED
    }


def published_differences():
    differences = []
    for name, (rows, classes) in cluto_matrices().items():
        for k, published in zip((5, 10, 15, 20), PUBLISHED[name], strict=True):
            labels = DirectClustering(k, column_model="idf", random_state=0).fit_predict(rows)
            ours = list(score(classes, labels, ["entropy", "purity"]).values())
            differences.append(np.abs(np.subtract(ours, published)))
    return differences


def measure_direct():
    ours, theirs, our_time, their_time = [], [], 0.0, 0.0
    for counts, classes in cluto_matrices().values():
        k, rows = len(set(classes)), TfidfTransformer().fit_transform(counts)
        direct, k_means = DirectClustering(k, column_model="idf", random_state=0), KMeans(k, n_init=10, random_state=0)
        our_time += seconds(lambda direct=direct, counts=counts: direct.fit(counts))
        their_time += seconds(lambda k_means=k_means, rows=rows: k_means.fit(rows), repeats=2)
        ours += [f_measure(classes, direct.set_params(random_state=seed).fit_predict(counts)) for seed in range(10)]
        theirs.append(f_measure(classes, k_means.labels_))
    beside = f"KMeans {np.mean(theirs):.3f}; CLUTO .585 (an outside measurement)"
    yield Finding("Direct: mean F on CLUTO's seven matrices, 10 seeds", np.mean(ours), beside, headline=True)
    gap = np.mean(published_differences())
    yield Finding("Direct: mean gap in entropy and purity", gap, "Zhao and Karypis's table")
    yield Finding("Direct, 10 trials: times as fast", their_time / our_time, "KMeans, 10 starts", headline=True)


def our_counts(folder):
    return count_terms(read_documents(folder))


def plain_counts(folder):
    return CountVectorizer().fit_transform(soup_texts(folder))


def measure_reading():
    with unpacked("news2013.tar.xz") as folder:
        reading, plain = first_seconds(our_counts, folder), first_seconds(plain_counts, folder)
        counts = our_counts(folder)
    beside = "BeautifulSoup (lxml) + CountVectorizer"
    yield Finding("news2013, HTML to term counts: times as fast", plain / reading, beside, headline=True)
    weighing = seconds(lambda: [weigh(counts, name) for name in ("B", "TF", "BinIDF", "TF-IDF", "WIDF", "ACC", "FCC")])
    yield Finding("news2013, all seven weightings: time", weighing / reading, "that reading = 1")
