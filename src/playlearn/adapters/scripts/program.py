"""The game's code: runs it as `python main.py` would, and forgets its state afterwards."""

import ast
import builtins
import gc
import importlib.util
import os
import re
import sys
import typing
from collections.abc import Callable
from functools import cached_property
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from playlearn.adapters.scripts.config import GameConfig
from playlearn.adapters.scripts.folder import PrivateFolder
from playlearn.core.errors import UserError

# Libraries on top of pygame keep game state in their modules, so they restart with the game.
_GAME_LIBRARIES = ("pgzrun", "pgzero", "pygame_")
# Python loads these before any script, so a game's file of the same name never hides them.
_NEVER_HIDDEN = {"pygame", "os", "io", "abc", "site", "stat", "codecs", *sys.builtin_module_names}
_CALL_HOOK = "__playlearn_called__"
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Program:
    """`calls` collects the names of the `watched` functions as the game enters them."""

    def __init__(self, config: GameConfig, watched: Callable[[str], bool]) -> None:
        self.calls: set[str] = set()
        self._watched = watched
        self.modules: dict[str, ModuleType] = {}
        # The user's own paths. Compiled code carries them, so tracebacks show them too.
        self.files: set[str] = set()
        self._compiled: dict[str, CodeType] = {}
        self._spec: ModuleSpec | None = None
        package = _installed_package(config)
        self.folder = PrivateFolder(package or config.folder)
        self.workdir = self.folder.root if package else self.folder.private(config.workdir)
        if config.script:
            self._entry = self.folder.private(config.script)
            self._import_root = self._entry.parent
        else:
            self._import_root = self.folder.root.parent if package else self.workdir
        self._search_path = [str(self._import_root), *sys.path]
        self._module = config.module

    def install(self) -> None:
        sys.dont_write_bytecode = True
        setattr(builtins, _CALL_HOOK, self.calls.add)
        for variable in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_DATA_HOME"):
            os.environ[variable] = str(self.folder.home)
        self._cache_imports()
        sys.path[:] = self._search_path
        for path in self._import_root.iterdir():
            is_module = path.suffix == ".py" or (path / "__init__.py").exists()
            if is_module and path.stem not in _NEVER_HIDDEN:
                sys.modules.pop(path.stem, None)
        self._known_modules = set(sys.modules)
        if self._module:
            self._spec = _find_module(self._module)
            self._entry = Path(str(self._spec.origin))
        # Collections between episodes then look only at the game's own objects.
        gc.freeze()

    @cached_property
    def source_text(self) -> str:
        paths = {self.folder.root / name for name in self.folder.files if name.suffix == ".py"}
        return "\n".join(
            path.read_text(encoding="utf-8", errors="replace")
            for path in sorted({self._entry, *paths})
        )

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every word in the game's source."""
        return frozenset(re.findall(r"[^\W\d]\w*", self.source_text))

    def run(self) -> None:
        main = ModuleType("__main__")
        vars(main).update(__file__=str(self._entry), __builtins__=builtins)
        self.modules = {"__main__": main}
        sys.modules["__main__"] = main
        sys.argv = [str(self._entry)]
        sys.path[:] = self._search_path
        os.chdir(self.workdir)
        if self._spec:
            main.__spec__, main.__package__ = self._spec, self._spec.parent
            if self._spec.parent:
                importlib.import_module(self._spec.parent)
        exec(self._compile(str(self._entry)), vars(main))

    def forget(self) -> None:
        """Drop the game's modules and undo its writes, so that the next run starts afresh."""
        for name in sys.modules.keys() - self._known_modules:
            module = vars(sys.modules[name]) if hasattr(sys.modules[name], "__dict__") else {}
            place = str(module.get("__file__") or module.get("__path__"))
            if self.folder.base.name in place or name.startswith(_GAME_LIBRARIES):
                del sys.modules[name]
            else:
                self._known_modules.add(name)
        self.modules = {}
        sys.modules["__main__"] = ModuleType("__main__")
        # Hints such as List[Pipe] are cached, and would keep every earlier run's modules alive.
        for clear_cache in getattr(typing, "_cleanups", ()):
            clear_cache()
        # Files that the game left open are flushed now, before they are restored.
        gc.collect()
        self.folder.restore()

    def _compile(self, path: str) -> CodeType:
        if path not in self._compiled:
            real_path = self.folder.with_real_paths(os.path.normpath(path))
            self.files.add(real_path)
            tree = ast.parse(Path(path).read_bytes(), real_path)
            for node in ast.walk(tree):
                if isinstance(node, _Function) and self._watched(node.name):
                    _report_calls(node)
            self._compiled[path] = compile(tree, real_path, "exec", dont_inherit=True)
        return self._compiled[path]

    def _cache_imports(self) -> None:
        read_code = SourceFileLoader.get_code
        libraries: dict[str, CodeType | None] = {}

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if loader.path.startswith(str(self.folder.base)):
                if name in sys.modules:
                    self.modules[name] = sys.modules[name]
                return self._compile(loader.path)
            if loader.path not in libraries:
                libraries[loader.path] = read_code(loader, name)
            return libraries[loader.path]

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def _report_calls(function: _Function) -> None:
    """Begin the compiled function with a call to our hook. Its source stays as it is."""
    statement = ast.parse(f"{_CALL_HOOK}({function.name!r})").body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, function)
    function.body.insert(0, statement)


def _installed_package(config: GameConfig) -> Path | None:
    """The folder of the installed package that holds the game, if that is what to copy."""
    top = config.module.partition(".")[0]
    is_local = (config.workdir / top).is_dir() or (config.workdir / f"{top}.py").is_file()
    if config.script or is_local or top in ("pygame", ""):
        return None
    spec = importlib.util.find_spec(top)
    places = list(spec.submodule_search_locations or ()) if spec else []
    return Path(places[0]) if places else None


def _find_module(name: str) -> ModuleSpec:
    try:
        spec = importlib.util.find_spec(name)
        if spec and spec.submodule_search_locations is not None:
            spec = importlib.util.find_spec(f"{name}.__main__")
    except (ImportError, ValueError) as error:
        raise UserError(f"Cannot find the module {name!r}: {error}.") from None
    if spec is None or not str(spec.origin).endswith(".py"):
        raise UserError(f"There is no module {name!r} to run. Check `module`, or install it.")
    return spec
