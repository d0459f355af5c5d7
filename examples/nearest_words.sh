#!/bin/sh
# For each of the first 8192 words of a BERT model's vocabulary, finds the nearest other one by cosine similarity.
#
#   nearest_words.sh model.safetensors nearest.npy [options of wgx, such as --profile]
#
# It is made for the file at huggingface.co/sentence-transformers/all-MiniLM-L6-v2. nearest_words.py checks the result.
set -eu
model=${1:?give the path of model.safetensors}
output=${2:?give the path of the .npy file to write}
shift 2

"${WGX:-$(dirname "$0")/../build/bin/wgx}" eval '
    unit = table / sqrt(sum(table * table, axis=1, keepdims=True))
    words = compute(unit[:8192])
    similarity = where(eye(words.shape[0], dtype=bool), -inf, words @ words.T)
    argmax(similarity, axis=1)
' table="$model:embeddings.word_embeddings.weight" -o "$output" "$@"
