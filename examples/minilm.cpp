// Embeds texts with the model.safetensors of huggingface.co/sentence-transformers/all-MiniLM-L6-v2.
// check_networks.py makes the token ids, and compares the result with PyTorch's.
#include "minilm.hpp"

#include <iostream>

int main(int count, char** arguments) {
  if (count != 4) {
    std::cerr << "usage: example_minilm model.safetensors ids.npy embeddings.npy\n"
                 "The ids are (texts, tokens), padded with 0.\n";
    return 2;
  }
  try {
    const MiniLM model(wgx::load_all(arguments[1]));
    const wgx::Tensor embeddings = model(wgx::load(arguments[2]));
    wgx::save(arguments[3], embeddings);
    std::cout << "How like the first text each is: " << wgx::matmul(embeddings, embeddings.index({0})) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
