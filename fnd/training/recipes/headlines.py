"""Five classifiers of a post's headline, each with a search for its settings."""

from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace
from sklearn.model_selection import ParameterGrid, ParameterSampler

from fnd.encoders.spec import pinned, weights_folder
from fnd.errors import SetupError
from fnd.models.words import headline_of
from fnd.training.fitting.fine_tuning import fine_tune
from fnd.training.fitting.logistic import fit_logistic_head
from fnd.training.fitting.preprocessing import lemmas_without_stop_words, training_words
from fnd.training.fitting.recurrent import fit_recurrent
from fnd.training.fitting.terms import fit_terms
from fnd.training.fitting.trees import fit_forest, fit_lightgbm
from fnd.training.progress import say
from fnd.training.recipe import Count, Recipe
from fnd.training.sample import balanced, changed
from fnd.training.search import Choice, Found, search
from fnd.training.workshop import Workshop

_CLASS_WEIGHT = [None, "balanced"]
_GRIDS: dict[str, dict[str, list[Any]]] = {
    "logistic": {"alpha": [10, 1, 0.1], "solver": ["lbfgs", "newton-cg"], "class_weight": _CLASS_WEIGHT},
    "forest": {
        "n_estimators": [50, 100],
        "max_depth": [50, None],
        "min_samples_split": [2, 10],
        "min_samples_leaf": [1, 2],
    },
    "lightgbm": {
        "learning_rate": [0.05, 0.1],
        "n_estimators": [100, 200],
        "max_depth": [10, -1],
        "class_weight": _CLASS_WEIGHT,
    },
}
_FITTERS = {"logistic": fit_logistic_head, "forest": fit_forest, "lightgbm": fit_lightgbm}
_GRU_RANGES = {
    "width": range(128, 257, 32),
    "hidden": range(128, 513, 64),
    "learning_rate": [n / 1e4 for n in range(1, 11)],
    "epochs": range(5, 11),
}
_ALBERT_RANGES = {
    "learning_rate": [n / 1e5 for n in range(1, 6)],
    "dropout": [n / 10 for n in range(1, 6)],
    "epochs": range(3, 6),
}
_MOST_WORDS, _MOST_TOKENS = 32, 48
_TREE_SEARCH_POSTS = 5000
_GPU_TRIALS = 8
_CPU_GRU_TRIALS, _CPU_GRU_SEARCH_POSTS, _CPU_GRU_WORDS = 3, 2000, 600_000


class Options(Struct, forbid_unknown_fields=True):
    model: Literal["best", "logistic", "forest", "lightgbm", "gru", "albert"] = "best"
    terms: Count = 1000
    trials: Annotated[int, Meta(ge=1, le=50)] | None = None
    albert: str = "albert/albert-base-v2@8e2f239c5f8a2c0f253781ca60135db913e5c80c"
    layers: Count | None = None
    token_budget: Count = 30_000


def recipe(options: Options) -> Recipe:
    return Recipe("headlines", partial(_build, options))


def _build(options: Options, shop: Workshop) -> str:
    found = {}
    for model in _models(shop, options):
        say(f"Searching for the settings of {model}")
        found[model] = best = _search(shop, options, model)
        shop.note(
            f"{model}: validation weighted F1 {best.f1:.3f}, best of {best.tried} ({best.described()})."
        )
    kept = max(found, key=lambda model: found[model].f1)
    shop.note(f"Kept {kept}.")
    return found[kept].head


def _models(shop: Workshop, options: Options) -> list[str]:
    if options.model != "best":
        return [options.model]
    try:
        weights_folder(pinned(options.albert, options.layers))
    except SetupError as error:
        shop.note(f"albert: not run: {error}")
        return [*_GRIDS, "gru"]
    return [*_GRIDS, "gru", "albert"]


def _search(shop: Workshop, options: Options, model: str) -> Found:
    if model in _GRIDS:
        return _search_grid(shop, options, model)
    return (_search_gru if model == "gru" else _search_albert)(shop, options)


def _search_grid(shop: Workshop, options: Options, model: str) -> Found:
    terms = fit_terms(shop, lemmas_without_stop_words(shop, headline=True), ngrams=(1, 2), most=options.terms)
    grid: list[Choice] = list(ParameterGrid(_GRIDS[model]))
    if options.trials and options.trials < len(grid):
        grid = _drawn(shop, _GRIDS[model], options.trials)
    most_posts = None if model == "logistic" else _TREE_SEARCH_POSTS
    return search(shop, partial(_FITTERS[model], inputs=[terms]), grid, most_posts)


def _search_gru(shop: Workshop, options: Options) -> Found:
    words = lemmas_without_stop_words(shop, headline=True)

    def fit(shop: Workshop, epochs: int, **settings: Any) -> str:
        read = sum(min(len(each), _MOST_WORDS) for each in training_words(shop, words))
        if shop.on_cpu and epochs > (most := max(1, _CPU_GRU_WORDS // read)):
            shop.note(f"On a CPU the GRU's {epochs} epochs are cut to {most}.")
            epochs = most
        weighted = changed(shop, balanced)
        return fit_recurrent(weighted, "gru", words, epochs=epochs, most_words=_MOST_WORDS, **settings)

    choices = _drawn(shop, _GRU_RANGES, options.trials or (_CPU_GRU_TRIALS if shop.on_cpu else _GPU_TRIALS))
    return search(shop, fit, choices, _CPU_GRU_SEARCH_POSTS if shop.on_cpu else None)


def _search_albert(shop: Workshop, options: Options) -> Found:
    spec = pinned(options.albert, options.layers)

    def fit(shop: Workshop, **settings: Any) -> str:
        titles = changed(shop, lambda data: data._replace(analyses=list(map(headline_of, data.analyses))))
        head = fine_tune(
            titles, spec, most_tokens=_MOST_TOKENS, token_budget=options.token_budget, **settings
        )
        [tuned] = shop.parts[head].inputs
        shop.parts[tuned] = replace(shop.parts[tuned], kind="headline-transformer.v1")
        return head

    return search(
        shop, fit, _drawn(shop, _ALBERT_RANGES, options.trials or (1 if shop.on_cpu else _GPU_TRIALS))
    )


def _drawn(shop: Workshop, ranges: Choice, count: int) -> list[Choice]:
    return list(ParameterSampler(ranges, count, random_state=shop.seed))
