"""The works that the methods cite."""

PAPASAIKAS = (
    "Papasaikas P, Rao A, Huggins P, Valcárcel J, Lopez AJ (2015). Reconstruction of composite "
    "regulator-target splicing networks from high-throughput transcriptome data. BMC Genomics 16(Suppl 10):S7."
)
FRIEDMAN = (
    "Friedman J, Hastie T, Tibshirani R (2008). Sparse inverse covariance estimation with the graphical "
    "lasso. Biostatistics 9:432-441."
)
WANG = (
    "Wang G, Sarkar A, Carbonetto P, Stephens M (2020). A simple new approach to variable selection in "
    "regression, with application to genetic fine mapping. J R Stat Soc B 82:1273-1300."
)
TRAAG = (
    "Traag VA, Waltman L, van Eck NJ (2019). From Louvain to Leiden: guaranteeing well-connected "
    "communities. Sci Rep 9:5233."
)
CLAUSET = (
    "Clauset A, Newman MEJ, Moore C (2004). Finding community structure in very large networks. "
    "Phys Rev E 70:066111."
)
BENJAMINI = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach "
    "to multiple testing. J R Stat Soc B 57:289-300."
)
DE_BIVORT = (
    "de Bivort B, Huang S, Bar-Yam Y (2007). Empirical multiscale networks of cellular regulation. "
    "PLoS Computational Biology 3:e207."
)
ZHANG = (
    "Zhang C, Frias MA, Mele A, et al. (2010). Integrative modeling defines the Nova splicing-regulatory network "
    "and its combinatorial controls. Science 329:439-443."
)
