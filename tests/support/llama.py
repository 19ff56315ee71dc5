"""The real llama-server, with a model of a few kilobytes whose weights are set by hand.

The model gives each token one successor. Like a reasoning model, it thinks without end unless the chat template has
closed the thinking for it, and then it writes `ANSWER`.
"""

import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from itertools import pairwise

import numpy as np
import pytest

from tests.support.results import wait_for

ANSWER = ["Platform", " **two**", ".", " Mind", " the", " gap", "!", " \U0001f686"]
THOUGHT = [" Let", " me", " ponder", ";"]
TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.reasoning_content %}<think>{{ message.reasoning_content }}</think>{% endif %}"
    "{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>"
    "{% if enable_thinking is defined and not enable_thinking %}</think>{% endif %}{% endif %}"
)
WIDTH = 32


def write_model(file):
    gguf = pytest.importorskip("gguf")
    kind = gguf.TokenType
    tokens = {"<unk>": kind.UNKNOWN, "<|im_start|>": kind.CONTROL, "<|im_end|>": kind.CONTROL}
    tokens |= dict.fromkeys(["<think>", "</think>"], kind.USER_DEFINED)
    tokens |= dict.fromkeys([*ANSWER, *THOUGHT], kind.NORMAL)
    tokens |= {f"<0x{byte:02X}>": kind.BYTE for byte in range(256)}
    names = list(tokens)
    embedding = np.eye(WIDTH, dtype=np.float32)[np.minimum(np.arange(len(names)), WIDTH - 1)]
    output = np.zeros_like(embedding)
    for chain in (["</think>", *ANSWER, "<|im_end|>"], ["<think>", *THOUGHT, THOUGHT[0]]):
        for token, successor in pairwise(chain):
            output[names.index(successor), names.index(token)] = 10

    writer = gguf.GGUFWriter(file, "llama")
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list([name.replace(" ", "\u2581") for name in names])
    writer.add_token_types(list(tokens.values()))
    writer.add_bos_token_id(names.index("<|im_start|>"))
    writer.add_eos_token_id(names.index("<|im_end|>"))
    writer.add_add_space_prefix(False)
    writer.add_chat_template(TEMPLATE)
    writer.add_tensor("token_embd.weight", embedding)
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def is_ready(path):
    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        connection.sendall(b"GET /health HTTP/1.0\r\n\r\n")
        return b" 200 " in connection.recv(64)
    return False


@contextmanager
def llama_server():
    """Yields the path of its socket."""
    if not shutil.which("llama-server"):
        pytest.skip("needs llama-server, which conda-forge's llama.cpp has")
    with tempfile.TemporaryDirectory() as folder:
        write_model(f"{folder}/model.gguf")
        path = f"{folder}/llama.sock"
        command = ["llama-server", "-m", f"{folder}/model.gguf", "--host", path, "--threads", "1", "--log-disable"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            try:
                wait_for(lambda: is_ready(path))
                yield path
            finally:
                server.kill()
