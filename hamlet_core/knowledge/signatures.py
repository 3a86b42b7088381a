"""The parameters of each estimator class behind the catalog. A test holds them true to the installed libraries."""

from math import inf

from hamlet_core.knowledge.parameters import (
    COUNT,
    FLAG,
    NON_NEGATIVE,
    NONE,
    NUMBER,
    POSITIVE,
    SHARE,
    ParameterSpec,
    fraction,
    list_of,
    one_of,
    real,
    whole,
)

Parameters = dict[str, ParameterSpec]

# Parameters that estimators have but a rule file cannot set, and why.
RESERVED: dict[str, str] = {
    name: reason
    for reason, names in {
        "`seed(N)` sets it": "random_state",
        "the search shares out the cores": "n_jobs thread_count",
        "trials print nothing and write no files": "verbose verbosity allow_writing_files",
        "trials share their data, so it must stay as it is": "copy copy_X dtype missing_values order",
        "each trial starts afresh, and only its predictions are kept": (
            "warm_start oob_score importance_type store_covariance fit_inverse_transform"
        ),
        "it takes a Python object": "estimator covariance_estimator metric_params kernel_params",
        "every classifier gives probabilities, and the likeliest class is predicted": (
            "probability decision_function_shape break_ties"
        ),
    }.items()
    for name in names.split()
}

_WEIGHTS: Parameters = {"class_weight": one_of("balanced") | NONE}
_STRATEGY = one_of("constant mean median most_frequent")
_IMPUTER: Parameters = {"add_indicator": FLAG, "keep_empty_features": FLAG}
_SAMPLED = ("all", "auto", "not majority", "not minority")
_OVER: Parameters = {"sampling_strategy": SHARE | ParameterSpec(words=(*_SAMPLED, "minority"))}
_UNDER: Parameters = {"sampling_strategy": SHARE | ParameterSpec(words=(*_SAMPLED, "majority"))}
_TREE: Parameters = {
    "ccp_alpha": NON_NEGATIVE,
    "max_depth": COUNT | NONE,
    "max_features": COUNT | fraction("(]") | one_of("log2 sqrt") | NONE,
    "max_leaf_nodes": whole(2) | NONE,
    "min_impurity_decrease": NON_NEGATIVE,
    "min_samples_leaf": COUNT | fraction("()"),
    "min_samples_split": whole(2) | fraction("(]"),
    "min_weight_fraction_leaf": real(0, 0.5),
    "monotonic_cst": list_of(whole(-1, 1)) | NONE,
}
_PURITY: Parameters = {"criterion": one_of("entropy gini log_loss")}
_ERROR: Parameters = {"criterion": one_of("absolute_error poisson squared_error")}
_ONE_TREE = _TREE | {"splitter": one_of("best random")}
_FOREST = _TREE | {"bootstrap": FLAG, "max_samples": COUNT | fraction("()", inf) | NONE, "n_estimators": COUNT}
_VOTING_FOREST = _FOREST | _PURITY | {"class_weight": one_of("balanced balanced_subsample") | NONE}
_NEIGHBOURS: Parameters = {
    "algorithm": one_of("auto ball_tree brute kd_tree"),
    "leaf_size": COUNT,
    "metric": one_of(
        "braycurtis canberra chebyshev cityblock correlation cosine dice euclidean hamming haversine infinity jaccard "
        "l1 l2 manhattan minkowski nan_euclidean p rogerstanimoto russellrao sokalmichener sokalsneath sqeuclidean yule"
    ),
    "n_neighbors": COUNT,
    "p": POSITIVE,
    "weights": one_of("distance uniform") | NONE,
}
_NETWORK: Parameters = {
    "activation": one_of("identity logistic relu tanh"),
    "alpha": NON_NEGATIVE,
    "batch_size": COUNT | one_of("auto"),
    "beta_1": real(0, 1, "[)"),
    "beta_2": real(0, 1, "[)"),
    "early_stopping": FLAG,
    "epsilon": POSITIVE,
    "hidden_layer_sizes": COUNT | list_of(COUNT),
    "learning_rate": one_of("adaptive constant invscaling"),
    "learning_rate_init": POSITIVE,
    "max_fun": COUNT,
    "max_iter": COUNT,
    "momentum": real(0, 1),
    "n_iter_no_change": COUNT,
    "nesterovs_momentum": FLAG,
    "power_t": NON_NEGATIVE,
    "shuffle": FLAG,
    "solver": one_of("adam lbfgs sgd"),
    "tol": NON_NEGATIVE,
    "validation_fraction": real(0, 1, "[)"),
}
_BOOSTING: Parameters = {"learning_rate": POSITIVE, "n_estimators": COUNT}
_LINEAR: Parameters = {"C": POSITIVE, "fit_intercept": FLAG, "intercept_scaling": POSITIVE, "max_iter": whole(0)}
_LINEAR_SVM = _LINEAR | {"dual": FLAG | one_of("auto"), "tol": POSITIVE}
_KERNEL_SVM: Parameters = {
    "C": POSITIVE,
    "cache_size": POSITIVE,
    "coef0": NUMBER,
    "degree": whole(0),
    "gamma": NON_NEGATIVE | one_of("auto scale"),
    "kernel": one_of("linear poly rbf sigmoid"),
    "max_iter": whole(-1),
    "shrinking": FLAG,
    "tol": POSITIVE,
}
_GRADIENT_BOOSTING = _BOOSTING | {
    "colsample_bytree": SHARE,
    "max_bin": whole(2),
    "min_child_weight": NON_NEGATIVE,
    "reg_alpha": NON_NEGATIVE,
    "reg_lambda": NON_NEGATIVE,
    "subsample": SHARE,
}
_LIGHTGBM = _GRADIENT_BOOSTING | {
    "boosting_type": one_of("dart gbdt"),
    "colsample_bynode": SHARE,
    "extra_trees": FLAG,
    "linear_tree": FLAG,
    "max_depth": whole(-1),
    "min_child_samples": whole(0),
    "min_split_gain": NON_NEGATIVE,
    "num_leaves": whole(2, 131072),
    "path_smooth": NON_NEGATIVE,
    "subsample_for_bin": COUNT,
    "subsample_freq": whole(0),
}
_XGBOOST = _GRADIENT_BOOSTING | {
    "booster": one_of("dart gbtree"),
    "colsample_bylevel": SHARE,
    "colsample_bynode": SHARE,
    "gamma": NON_NEGATIVE,
    "grow_policy": one_of("depthwise lossguide"),
    "max_delta_step": NON_NEGATIVE,
    "max_depth": whole(0),
    "max_leaves": whole(0),
    "num_parallel_tree": COUNT,
    "tree_method": one_of("approx auto exact hist"),
}
_CATBOOST: Parameters = {
    "bagging_temperature": NON_NEGATIVE,
    "boosting_type": one_of("Ordered Plain"),
    "border_count": whole(1, 65535),
    "depth": whole(1, 16),
    "grow_policy": one_of("Depthwise Lossguide SymmetricTree"),
    "iterations": COUNT,
    "l2_leaf_reg": NON_NEGATIVE,
    "learning_rate": SHARE,
    "max_depth": whole(1, 16),
    "min_data_in_leaf": COUNT,
    "n_estimators": COUNT,
    "random_strength": NON_NEGATIVE,
    "rsm": SHARE,
}

SIGNATURES: dict[str, Parameters] = {
    "SimpleImputer": _IMPUTER | {"fill_value": NUMBER | NONE, "strategy": _STRATEGY},
    "IterativeImputer": _IMPUTER
    | {
        "fill_value": NUMBER | NONE,
        "imputation_order": one_of("arabic ascending descending random roman"),
        "initial_strategy": _STRATEGY,
        "max_iter": whole(0),
        "max_value": NUMBER | list_of(NUMBER) | NONE,
        "min_value": NUMBER | list_of(NUMBER) | NONE,
        "n_nearest_features": COUNT | NONE,
        "sample_posterior": FLAG,
        "skip_complete": FLAG,
        "tol": NON_NEGATIVE,
    },
    "KNNImputer": _IMPUTER
    | {"metric": one_of("nan_euclidean"), "n_neighbors": COUNT, "weights": one_of("distance uniform") | NONE},
    "StandardScaler": {"with_mean": FLAG, "with_std": FLAG},
    "MinMaxScaler": {"clip": FLAG, "feature_range": list_of(NUMBER)},
    "RobustScaler": {
        "quantile_range": list_of(real(0, 100)),
        "unit_variance": FLAG,
        "with_centering": FLAG,
        "with_scaling": FLAG,
    },
    "PowerTransformer": {"method": one_of("box-cox yeo-johnson"), "standardize": FLAG},
    "QuantileTransformer": {
        "ignore_implicit_zeros": FLAG,
        "n_quantiles": COUNT,
        "output_distribution": one_of("normal uniform"),
        "subsample": COUNT | NONE,
    },
    "KBinsDiscretizer": {
        "encode": one_of("onehot onehot-dense ordinal"),
        "n_bins": whole(2) | list_of(whole(2)),
        "quantile_method": one_of(
            "averaged_inverted_cdf closest_observation hazen interpolated_inverted_cdf inverted_cdf linear "
            "median_unbiased normal_unbiased weibull"
        ),
        "strategy": one_of("kmeans quantile uniform"),
        "subsample": COUNT | NONE,
    },
    "Binarizer": {"threshold": NUMBER},
    "SelectKBest": {"k": COUNT | one_of("all")},
    "PCA": {
        "iterated_power": whole(0) | one_of("auto"),
        "n_components": COUNT | fraction("()") | one_of("mle") | NONE,
        "n_oversamples": COUNT,
        "power_iteration_normalizer": one_of("LU QR auto none"),
        "svd_solver": one_of("arpack auto covariance_eigh full randomized"),
        "tol": NON_NEGATIVE,
        "whiten": FLAG,
    },
    "KernelPCA": {
        "alpha": NON_NEGATIVE,
        "coef0": NUMBER,
        "degree": NON_NEGATIVE,
        "eigen_solver": one_of("arpack auto dense randomized"),
        "gamma": NON_NEGATIVE | NONE,
        "iterated_power": whole(0) | one_of("auto"),
        "kernel": one_of("cosine linear poly rbf sigmoid"),
        "max_iter": COUNT | NONE,
        "n_components": COUNT | NONE,
        "remove_zero_eig": FLAG,
        "tol": NON_NEGATIVE,
    },
    "PolynomialFeatures": {"degree": COUNT | list_of(whole(0)), "include_bias": FLAG, "interaction_only": FLAG},
    "GramMatrix": {},
    "RandomSubset": {"draw": whole(1, 10_000), "k": COUNT | NONE},
    "NearMiss": _UNDER | {"n_neighbors": COUNT, "n_neighbors_ver3": COUNT, "version": whole(1, 3)},
    "SMOTE": _OVER | {"k_neighbors": COUNT},
    "RandomOverSampler": _OVER | {"shrinkage": NON_NEGATIVE | NONE},
    "RandomUnderSampler": _UNDER | {"replacement": FLAG},
    "DecisionTreeClassifier": _ONE_TREE | _PURITY | _WEIGHTS,
    "DecisionTreeRegressor": _ONE_TREE | _ERROR,
    "RandomForestClassifier": _VOTING_FOREST,
    "RandomForestRegressor": _FOREST | _ERROR,
    "ExtraTreesClassifier": _VOTING_FOREST,
    "ExtraTreesRegressor": _FOREST | _ERROR,
    "KNeighborsClassifier": _NEIGHBOURS,
    "KNeighborsRegressor": _NEIGHBOURS,
    "GaussianNB": {"priors": list_of(real(0, 1)) | NONE, "var_smoothing": NON_NEGATIVE},
    "LinearDiscriminantAnalysis": {
        "n_components": COUNT | NONE,
        "priors": list_of(real(0, 1)) | NONE,
        "shrinkage": real(0, 1) | one_of("auto") | NONE,
        "solver": one_of("eigen lsqr svd"),
        "tol": NON_NEGATIVE,
    },
    "MLPClassifier": _NETWORK,
    "MLPRegressor": _NETWORK | {"loss": one_of("squared_error")},
    "AdaBoostClassifier": _BOOSTING,
    "AdaBoostRegressor": _BOOSTING | {"loss": one_of("exponential linear square")},
    "LogisticRegression": _LINEAR
    | _WEIGHTS
    | {
        "dual": FLAG,
        "l1_ratio": real(0, 1) | NONE,
        "penalty": one_of("elasticnet l1 l2") | NONE,
        "solver": one_of("lbfgs liblinear newton-cg newton-cholesky sag saga"),
        "tol": NON_NEGATIVE,
    },
    "Ridge": {
        "alpha": NON_NEGATIVE,
        "fit_intercept": FLAG,
        "max_iter": COUNT | NONE,
        "positive": FLAG,
        "solver": one_of("auto cholesky lbfgs lsqr sag saga sparse_cg svd"),
        "tol": NON_NEGATIVE,
    },
    "LinearSVC": _LINEAR_SVM
    | _WEIGHTS
    | {"loss": one_of("hinge squared_hinge"), "multi_class": one_of("crammer_singer ovr"), "penalty": one_of("l1 l2")},
    "LinearSVR": _LINEAR_SVM | {"epsilon": NUMBER, "loss": one_of("epsilon_insensitive squared_epsilon_insensitive")},
    "SVC": _KERNEL_SVM | _WEIGHTS,
    "SVR": _KERNEL_SVM | {"epsilon": NON_NEGATIVE},
    "LGBMClassifier": _LIGHTGBM | _WEIGHTS | {"objective": NONE},
    "LGBMRegressor": _LIGHTGBM
    | {"objective": one_of("fair gamma huber mape poisson regression regression_l1 tweedie") | NONE},
    "XGBClassifier": _XGBOOST | {"scale_pos_weight": POSITIVE},
    "XGBRegressor": _XGBOOST,
    "CatBoostClassifier": _CATBOOST,
    "CatBoostRegressor": _CATBOOST,
}
