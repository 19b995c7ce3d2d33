"""Why a sidecar does not start, and what the user is told."""

import pytest

from llm_gateway.errors import GatewayError
from llm_gateway_supervisor import diagnosis
from llm_gateway_supervisor.errors import SupervisorError

# What llama.cpp prints: ggml-cuda.cu, ggml-alloc.c, llama-model.cpp and ggml-metal-device.m.
CUDA = (
    "0.1 E ggml_backend_cuda_buffer_type_alloc_buffer: allocating 5120.00 MiB on device 0: "
    "cudaMalloc failed: out of memory\n"
    "0.1 E alloc_tensor_range: failed to allocate CUDA0 buffer of size 5368709120\n"
    "0.1 E llama_model_load: error loading model: unable to allocate CUDA0 buffer"
)
METAL = "0.1 E ggml_metal_buffer_init: error: failed to allocate buffer, size =  5120.00 MiB"


async def test_a_missing_engine_is_named_with_the_fix(fake, monkeypatch):
    fake.set(server_bin=fake.root / "gone")
    with pytest.raises(GatewayError, match=r"gone, which is missing.*setup"):
        await fake.ask()
    fake.set(server_bin="")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GatewayError, match=r"No llama-server was found.*setup"):
        await fake.ask()


async def test_an_engine_that_is_not_executable_is_named_with_the_fix(fake):
    (fake.root / "llama-server").chmod(0o644)
    with pytest.raises(GatewayError, match=r"chmod \+x .*llama-server"):
        await fake.ask()


async def test_an_engine_for_another_system_is_named_with_the_fix(fake):
    (fake.root / "llama-server").write_bytes(b"MZ\0\0")
    with pytest.raises(GatewayError, match=r"llama-server cannot be run.*setup"):
        await fake.ask()


async def test_a_library_lost_after_the_probe_is_named(fake):
    fake.fake_model("a", die="llama-server: error while loading shared libraries: libggml-cuda.so: cannot open")
    with pytest.raises(SupervisorError, match=r"libggml-cuda\.so was not found.*setup"):
        await fake.ask()
    assert len(fake.journal("spawn")) == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("error loading model: missing tensor 'blk.20.attn_v.weight'", "too old"),
        ("check_tensor_dims: tensor 'blk.20.attn_v.weight' not found", "too old"),
        ("check_tensor_dims: tensor 'blk.0.attn_q.weight' has wrong shape; expected 8, got 16", "too old"),
        ("error loading model hyperparameters: key not found in model: x.rope.freq_base", "too old"),
        ("key x.feed_forward_length has wrong type arr but expected type u32", "too old"),
        ("error loading model vocabulary: unknown tokenizer: 'x'", "too old"),
        ("CUDA error: no kernel image is available for execution on the device", "no code for this GPU"),
    ],
)
async def test_an_engine_that_cannot_run_the_model_points_to_setup_at_once(fake, line, cause):
    fake.fake_model("b", die=f"0.1 E {line}")
    with pytest.raises(SupervisorError, match=f"{cause}.*`llm-gateway setup --model b`"):
        await fake.ask(model="b")
    assert len(fake.journal("spawn")) == 1


async def test_a_reason_that_the_engine_did_not_get_to_log_is_still_found(fake):
    fake.fake_model("a", die="0.1 E gguf_init_from_file: failed to read key-value pairs")
    fake.lose_logs(4)
    with pytest.raises(SupervisorError, match="truncated or damaged"):
        await fake.ask()
    assert len(fake.journal("spawn")) == 5


async def test_an_engine_that_never_gives_a_reason_is_given_up(fake):
    fake.fake_model("a", die="0.1 I loading")
    with pytest.raises(SupervisorError, match=r"exited with status 1\. Run `llm-gateway doctor`"):
        await fake.ask()
    assert len(fake.journal("spawn")) == diagnosis.RUNS_FOR_A_LOG


async def test_memory_that_the_driver_has_yet_to_free_is_waited_for(fake):
    fake.fake_model("a", die=CUDA, times=2)
    assert "partly on CPU" not in (await fake.ask()).footer


@pytest.mark.parametrize("lines", [CUDA, METAL], ids=["cuda", "metal"])
async def test_a_model_too_big_is_fitted_and_the_next_load_tries_the_whole_gpu(fake, lines):
    fake.fake_model("a", die=lines, unless_fitted=True)
    assert "partly on CPU" in (await fake.ask()).footer
    assert "--n-gpu-layers" not in fake.journal("spawn")[-1]["arguments"]
    await fake.ask(model="b")
    spawned = len(fake.journal("spawn"))
    await fake.ask()
    assert "--n-gpu-layers" in fake.journal("spawn")[spawned]["arguments"]


@pytest.mark.parametrize("layers", ["", "50"])
async def test_a_model_that_cannot_fit_names_the_smaller_choices(fake, layers):
    fake.set(ngl=layers)
    fake.fake_model("gemma-4-12B-it-Q3_K_S", die=CUDA, unless_fitted=bool(layers))
    with pytest.raises(SupervisorError, match=r"out of memory.*cudaMalloc.*e2b, e4b, tiny"):
        await fake.ask(model="12b")


async def test_a_replaced_model_file_is_loaded_anew(fake):
    await fake.ask()
    fake.fake_model("a", answer="the new file")
    assert await fake.answer() == "the new file"


async def test_memory_that_runs_out_on_the_first_request_is_fitted_too(fake):
    assert "partly on CPU" in (await fake.ask("outgrow")).footer
    fake.set(ngl=99)
    with pytest.raises(GatewayError, match=r"ran out of memory.*LOCAL_LLM_NGL"):
        await fake.ask("outgrow")


async def test_a_silent_fall_back_to_the_cpu_is_reported(fake):
    fake.fake_model("a", log="0.1 E ggml_cuda_init: failed to initialize CUDA: unknown error")
    assert "on CPU: CUDA did not start" in (await fake.ask()).footer


async def test_a_load_gets_the_variables_of_the_window_that_asks_for_it(fake, monkeypatch):
    await fake.ask()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    await fake.ask(model="b")
    assert fake.journal("spawn")[-1]["environment"]["CUDA_VISIBLE_DEVICES"] == "3"
