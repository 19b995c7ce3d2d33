"""A stand-in for llama-server: a real process, with a switch for each way it can misbehave.

The model file is `GGUF` followed by JSON, which sets how it starts. The prompt sets how it answers.
Whatever it sees goes into `journal.jsonl`, beside the model.
"""

import json
import os
import signal
import sys
import threading
import time
import zlib
from pathlib import Path

RELEASE = 1  # It is too old for a model that asks for a later one.

if "--help" in sys.argv:
    print("--model --port --alias --ctx-size --parallel --n-gpu-layers --fit --no-ui --offline --list-devices")
    sys.exit()
if "--list-devices" in sys.argv:
    print("Available devices:", os.environ.get("GGML_FAKE_DEVICES", "  (none)"), sep="\n")
    sys.exit()

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer  # noqa: E402  It is slow, and those two need none.


def option(name):
    return sys.argv[len(sys.argv) - sys.argv[::-1].index(name)]


def give_up(reason):
    """Each file `lose-log-*` beside the program makes one run exit before its log is written."""
    if loss := next(Path(sys.argv[0]).parent.glob("lose-log-*"), None):
        loss.unlink()
        reason = "0.01 I srv main: loading model"
    sys.exit(reason)


MODEL = Path(option("--model"))
if MODEL.name == "stub.gguf":  # It is being asked whether it knows an architecture.
    give_up("0.01 E unknown model architecture" if b"future" in MODEL.read_bytes() else "0.01 E no tensors")
SETUP = json.loads(MODEL.read_bytes()[4:])
JOURNAL = MODEL.with_name("journal.jsonl")
ALIAS = option("--alias")
RENDERED = {}
READY_AT = time.monotonic() + SETUP.get("load_seconds", 0)


def note(event, **details):
    with JOURNAL.open("a") as journal:
        journal.write(json.dumps({"event": event, "model": MODEL.stem, "pid": os.getpid(), **details}) + "\n")


def seen(event, **details):
    # Another thread may be in the middle of the last line.
    entries = map(json.loads, JOURNAL.read_text().split("\n")[:-1] if JOURNAL.exists() else ())
    return [entry for entry in entries if entry["event"] == event and details.items() <= entry.items()]


def is_alive(pid):
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def token_of(word):
    return zlib.crc32(word.encode())


def crash():
    print("0.01 E ggml_abort: the fake has crashed", flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def score(index, prompt):
    """A row to label is the prompt's last line. The likeliest label is the one that it names."""
    prefix, _, row = prompt[0].rpartition("\n")
    note("prompt", prompt=row)
    verb, _, rest = row.partition(" ")
    if verb == "crash" or (verb == "crash-once" and len(seen("prompt", prompt=row)) == 1):
        crash()
    while verb == "hold" and not MODEL.with_name(f"release-{rest}").exists():
        time.sleep(0.02)
    labels = {word for word in prefix.split() if word.startswith('"')}
    listed = [{"id": token_of(label), "logprob": -9 * (label.strip('"') not in row.split())} for label in labels]
    timings = {"cache_n": len(prefix.split()), "prompt_n": len(row.split())}
    return {"index": index, "model": ALIAS, "completion_probabilities": [{"top_logprobs": listed}], "timings": timings}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def allowed(self):
        if self.headers.get("Authorization") == f"Bearer {os.environ.get('LLAMA_API_KEY')}":
            return True
        self.reply(401, {"error": {"message": "Invalid API Key"}})
        return False

    def do_GET(self):
        if self.path == "/health":
            self.reply(200 if time.monotonic() > READY_AT else 503, {})
        elif self.allowed():
            self.reply(200, {"model_alias": ALIAS})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.allowed():
            return
        if self.path == "/apply-template":
            prompt = " ".join(message["content"] for message in body["messages"])
            RENDERED[prompt] = body["messages"]
            self.reply(200, {"prompt": prompt})
        elif self.path == "/tokenize":
            self.reply(200, {"tokens": [token_of(word) for word in body["content"].split()]})
        elif self.path == "/completion":
            self.reply(200, [score(*each) for each in enumerate(body["prompt"])] if "n_probs" in body else {})
        else:
            body.setdefault("messages", RENDERED.get(body.get("prompt")))
            prompt = [message for message in body["messages"] if message["role"] == "user"][-1]["content"]
            note("prompt", prompt=prompt, body=body)
            self.send_response(200)
            self.end_headers()
            try:
                self.answer(prompt)
            except ConnectionError:
                note("hung up", prompt=prompt)

    def send(self, **event):
        self.wfile.write(b"data: " + json.dumps({"model": ALIAS, **event}).encode() + b"\n\n")

    def say(self, text, field="content", finish=None):
        self.send(choices=[{"delta": {field: text}, "finish_reason": finish}])

    def answer(self, prompt):
        verb, _, rest = prompt.partition(" ")
        is_first = len(seen("prompt", prompt=prompt)) == 1
        if verb == "ponder":
            self.say("hmm", "reasoning_content", "length")
            return
        if verb == "compute":  # Silent, but at work.
            until = time.monotonic() + float(rest)
            while time.monotonic() < until:
                pass
        if verb == "spam":
            print("x" * int(rest), flush=True)
        self.say(SETUP.get("answer", f"{MODEL.stem} says"))
        if verb == "crash" or (verb == "crash-once" and is_first):
            crash()
        if verb == "outgrow" and option("--fit") == "off":
            print("0.01 E CUDA error: out of memory", flush=True)
            os._exit(134)
        if SETUP.get("poisoned") and len(seen("spawn")) == 1:
            print(SETUP["poisoned"]["logs"], flush=True)
            self.send(error={"code": 500, "message": SETUP["poisoned"]["says"]})
            return
        if verb == "stumble-once" and is_first:
            self.send(error={"code": 500, "message": "Context size has been exceeded."})
            return
        if verb == "end-early":
            return
        while verb == "hold" and not MODEL.with_name(f"release-{rest}").exists():
            self.say("")
            time.sleep(0.02)
        if verb == "slow":
            time.sleep(float(rest))
        self.say("" if "answer" in SETUP else " done", finish="stop")
        self.send(choices=[], timings={"prompt_n": 7, "cache_n": 3, "predicted_n": 3, "predicted_ms": 30})
        self.wfile.write(b"data: [DONE]\n\n")


def main():
    rivals = [entry["pid"] for entry in seen("spawn") if is_alive(entry["pid"])]
    note("spawn", arguments=sys.argv[1:], environment=dict(os.environ), rivals=rivals)
    spared = SETUP.get("unless_fitted") and option("--fit") == "on"
    if "die" in SETUP and not spared and len(seen("spawn", model=MODEL.stem)) <= SETUP.get("times", 10**6):
        give_up(SETUP["die"])
    if SETUP.get("release", 0) > RELEASE:
        sys.exit("0.01 E llama_model_load: error loading model: missing tensor 'blk.7.attn_k.weight'")
    if "log" in SETUP:
        print(SETUP["log"], flush=True)
    if SETUP.get("ignore_sigterm"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    ThreadingHTTPServer.request_queue_size = 64
    server = ThreadingHTTPServer(("127.0.0.1", int(option("--port"))), Handler)
    threading.Thread(target=server.serve_forever).start()


main()
