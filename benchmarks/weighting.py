"""Paper 1: Direct clustering beside CLUTO and k-means, and the cost of reading and weighting pages."""

from functools import partial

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
    """The term counts and the classes of each of the data sets above."""
    matrices = {}
    for name in PUBLISHED:
        counts = sparse.load_npz(reference(f"cluto/{name}.npz"))
        classes = reference(f"cluto/{name}.labels").read_text().split()
        matrices[name] = counts, classes
    return matrices


def published_differences():
    """How far our entropy and purity are from each pair in Zhao and Karypis's table."""
    differences = []
    for name, (rows, classes) in cluto_matrices().items():
        for k, published in zip((5, 10, 15, 20), PUBLISHED[name], strict=True):
            labels = DirectClustering(k, column_model="idf", random_state=0).fit_predict(rows)
            ours = list(score(classes, labels, ["entropy", "purity"]).values())
            differences.append(np.abs(np.subtract(ours, published)))
    return differences


def direct(counts, k, seed=0):
    return DirectClustering(k, column_model="idf", random_state=seed).fit_predict(counts)


def k_means(rows, k):
    return KMeans(k, n_init=10, random_state=0).fit_predict(rows)


def measure_direct_quality():
    ours = []
    theirs = []
    for counts, classes in cluto_matrices().values():
        k = len(set(classes))
        ours += [f_measure(classes, direct(counts, k, seed)) for seed in range(10)]
        theirs.append(f_measure(classes, k_means(TfidfTransformer().fit_transform(counts), k)))
    what = "Direct clustering: mean F on seven of CLUTO's data sets, over 10 seeds"
    beside = f"KMeans on TF-IDF {np.mean(theirs):.3f}; CLUTO itself 0.585, in an outside measurement"
    yield Finding(what, np.mean(ours), beside, headline=True)
    what = "Direct clustering: mean distance of its entropy and purity from CLUTO's on those data sets"
    yield Finding(what, np.mean(published_differences()), "the table that Zhao and Karypis published")


def measure_direct_speed():
    our_time = 0.0
    their_time = 0.0
    for counts, classes in cluto_matrices().values():
        k = len(set(classes))
        our_time += seconds(partial(direct, counts, k))
        their_time += seconds(partial(k_means, TfidfTransformer().fit_transform(counts), k), repeats=2)
    what = "Direct clustering with 10 trials, on seven of CLUTO's data sets: times as fast"
    yield Finding(what, their_time / our_time, "KMeans with 10 starts", headline=True)


def our_counts(folder):
    return count_terms(read_documents(folder))


def plain_counts(folder):
    return CountVectorizer().fit_transform(soup_texts(folder))


def measure_weighting_speed():
    with unpacked("news2013.tar.xz") as folder:
        our_time = first_seconds(our_counts, folder)
        their_time = first_seconds(plain_counts, folder)
        counts = our_counts(folder)
    what = "From 3,072 web pages (news2013) to term counts by field: times as fast"
    yield Finding(what, their_time / our_time, "BeautifulSoup (lxml) + CountVectorizer", headline=True)
    weighing = seconds(lambda: [weigh(counts, name) for name in ("B", "TF", "BinIDF", "TF-IDF", "WIDF", "ACC", "FCC")])
    what = "All seven of paper 1's weightings on 3,072 web pages: share of the time that reading and counting take"
    yield Finding(what, weighing / our_time)
