"""Train a real but tiny Stanza pipeline, so that the tests need no download. Its parses are poor."""

import gzip
import hashlib
import json
import re
import sys
from pathlib import Path

PROCESSORS = ["tokenize", "mwt", "lemma", "pos", "depparse"]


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

    def run(module, processor, options):
        options = [option.replace("@", f"{work}/") for option in options.split()]
        place = ["--save_dir", str(folder / "en" / processor), "--save_name", "tiny.pt"]
        module.main([*options, *place, "--shorthand", "en_test", "--cpu"])

    files = "--train_file @train.conllu --eval_file @dev.conllu --output_file @out.conllu"
    network = (
        f"{files} --lang en --no_pretrain --no_char --hidden_dim 32 --word_emb_dim 32 --deep_biaff_hidden_dim 16 "
        "--num_layers 1 --dropout 0 --word_dropout 0.1 --batch_size 200 --lr 0.03 --max_steps 30 --eval_interval 30"
    )
    run(
        tokenizer,
        "tokenize",
        "--txt_file @train.txt --label_file @train.labels --dev_txt_file @dev.txt --dev_label_file @dev.labels "
        "--mwt_json_file @dev.json --dev_conll_gold @dev.conllu --conll_file @out.conllu --lang en --hidden_dim 16 "
        "--emb_dim 16 --max_seqlen 100 --batch_size 16 --lr0 0.03 --dropout 0 --steps 100 --eval_steps 100",
    )
    run(mwt_expander, "mwt", f"{files} --gold_file @dev.conllu --lang en --dict_only")
    run(lemmatizer, "lemma", f"{files} --dict_only")
    run(tagger, "pos", f"{network} --composite_deep_biaff_hidden_dim 4 --batch_size 30")
    run(parser, "depparse", f"{network} --no_checkpoint --no_second_optim --deep_biaff_output_dim 8")

    models = {name: folder / "en" / name / "tiny.pt" for name in PROCESSORS}
    english = {name: {"tiny": {"md5": hashlib.md5(path.read_bytes()).hexdigest()}} for name, path in models.items()}
    english["packages"] = {"default": dict.fromkeys(PROCESSORS, "tiny")}
    (folder / "resources.json").write_text(json.dumps({"en": english}))
    return folder


if __name__ == "__main__":
    train(*map(Path, sys.argv[1:]))
