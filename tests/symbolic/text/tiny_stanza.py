"""Train a real but tiny Stanza pipeline, so that the tests need no download. Its parses are poor."""

import gzip
import hashlib
import json
import re
import sys
from functools import partial
from pathlib import Path

PROCESSORS = ["tokenize", "mwt", "lemma", "pos", "depparse"]
_FILES = "--train_file @train.conllu --eval_file @dev.conllu --output_file @out.conllu"
_NETWORK = (
    f"{_FILES} --lang en --no_pretrain --no_char --hidden_dim 32 --word_emb_dim 32 --deep_biaff_hidden_dim 16 "
    "--num_layers 1 --dropout 0 --word_dropout 0.1 --batch_size 200 --lr 0.03 --max_steps 30 --eval_interval 30"
)
_TAGGER = f"{_NETWORK} --composite_deep_biaff_hidden_dim 4 --batch_size 30"


def train(treebank, folder):
    """Fill `folder` as `stanza.download` would."""
    from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer
    from stanza.utils.datasets import prepare_tokenizer_data

    work = folder / "training"
    work.mkdir(parents=True, exist_ok=True)
    sentences = gzip.decompress(treebank.read_bytes()).decode().strip().split("\n\n")
    sentences = [sentence for sentence in sentences if not re.search(r"^\d+\.\d", sentence, re.MULTILINE)]
    for name, chosen in {"train": sentences[::2], "dev": sentences[1:20:2]}.items():
        texts = [re.search("# text = (.*)", sentence)[1] for sentence in chosen]
        (work / f"{name}.conllu").write_text("\n\n".join(chosen) + "\n\n", "utf-8")
        (work / f"{name}.txt").write_text(" ".join(texts), "utf-8")
        files = [work / f"{name}.{suffix}" for suffix in ("txt", "conllu", "labels", "json")]
        prepare_tokenizer_data.main(list(map(str, [*files[:2], "-o", files[2], "-m", files[3]])))

    run = partial(_run, work, folder)
    run(
        tokenizer,
        "tokenize",
        "--txt_file @train.txt --label_file @train.labels --dev_txt_file @dev.txt --dev_label_file @dev.labels "
        "--mwt_json_file @dev.json --dev_conll_gold @dev.conllu --conll_file @out.conllu --lang en --hidden_dim 16 "
        "--emb_dim 16 --max_seqlen 100 --batch_size 16 --lr0 0.03 --dropout 0 --steps 100 --eval_steps 100",
    )
    run(mwt_expander, "mwt", f"{_FILES} --gold_file @dev.conllu --lang en --dict_only")
    run(lemmatizer, "lemma", f"{_FILES} --dict_only")
    run(tagger, "pos", _TAGGER)
    run(parser, "depparse", f"{_NETWORK} --no_checkpoint --no_second_optim --deep_biaff_output_dim 8")

    models = {name: folder / "en" / name / "tiny.pt" for name in PROCESSORS}
    english = {name: {"tiny": {"md5": hashlib.md5(path.read_bytes()).hexdigest()}} for name, path in models.items()}
    english["packages"] = {"default": dict.fromkeys(PROCESSORS, "tiny")}
    (folder / "resources.json").write_text(json.dumps({"en": english}))
    return folder


def add_transformer(work, folder, bert_folder, hub_name):
    """Replace the tagger by an untrained one that rests on a transformer, as those of `default_accurate` do."""
    import torch
    from stanza.models import tagger
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "good", "food"]
    BertTokenizer({word: at for at, word in enumerate(words)}, model_max_length=512).save_pretrained(bert_folder)
    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 1, "num_hidden_layers": 4}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(bert_folder)
    _run(work, folder, tagger, "pos", f"{_TAGGER} --bert_model {bert_folder} --max_steps 1 --eval_interval 1")
    checkpoint = torch.load(path := folder / "en" / "pos" / "tiny.pt")
    checkpoint["config"]["bert_model"] = hub_name
    torch.save(checkpoint, path)


def _run(work, folder, module, processor, options):
    options = [option.replace("@", f"{work}/") for option in options.split()]
    place = ["--save_dir", str(folder / "en" / processor), "--save_name", "tiny.pt"]
    module.main([*options, *place, "--shorthand", "en_test", "--cpu"])


if __name__ == "__main__":
    train(*map(Path, sys.argv[1:]))
