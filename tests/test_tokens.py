import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coral_tui import tokens


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("it tried to download"))
    tokens._encoder.cache_clear()
    yield tmp_path
    tokens._encoder.cache_clear()


def test_with_no_vocabulary_the_count_is_marked_as_an_estimate(cache):
    assert tokens.count("The cart is empty.") == (5, True)


def test_a_damaged_vocabulary_is_neither_used_nor_fetched_again(cache):
    (cache / tokens._CACHE_NAME).write_text("half a download")
    assert tokens.count("The cart is empty.").estimated
    assert (cache / tokens._CACHE_NAME).exists()


def test_we_look_for_the_very_file_that_tiktoken_would(monkeypatch):
    from tiktoken_ext import openai_public

    asked = []
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *a, **k: asked.append((*a, *k.values())))
    openai_public.o200k_base()
    [(address, digest)] = asked
    assert (tokens.hashlib.sha1(address.encode()).hexdigest(), digest) == (tokens._CACHE_NAME, tokens._SHA256)


@given(st.text(), st.integers(0, 30))
def test_a_head_is_a_start_that_fits(text, limit):
    head = tokens.head(text, limit)
    assert text.startswith(head)
    assert tokens.estimate(head) <= limit
    assert (head == text) == (tokens.estimate(text) <= limit)
    assert len(head) <= limit * tokens.MAX_CHARACTERS_PER_TOKEN
