import os
import threading

from numba.core.caching import CacheImpl

from kerasforecast.core.compiled import compiled, on_all_cores


def test_code_compiles_where_no_folder_can_keep_it(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    double = compiled(lambda x: 2 * x)
    assert double(4) == 8 and double.signatures


def test_threads_follow_cpu_pinning(monkeypatch):
    def work(_):
        threading.Event().wait(0.002)
        return threading.get_ident()

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)
    assert len(set(on_all_cores(work, range(8)))) == 1
