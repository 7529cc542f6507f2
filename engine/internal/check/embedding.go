package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/metric"
)

func embedderOf(rules eval.Rules, env Env) (*llm.Client, error) {
	if rules.Embedder == nil {
		return nil, errors.New("the embedding metric needs a model; add one to the suite, as in embedder: openai/text-embedding-3-small")
	}
	return env.Pool.Client(*rules.Embedder)
}

// embeddings serves the comparisons of one sample, and embeds each text once.
type embeddings struct {
	ctx     context.Context
	client  *llm.Client
	mask    func(string) string
	vectors map[string][]float32
	usage   eval.Usage
	// failure spares a dead service further calls. fatal is a failure that ends the run.
	failure, fatal error
}

func newEmbeddings(ctx context.Context, client *llm.Client, sample eval.Sample) *embeddings {
	return &embeddings{ctx: ctx, client: client, mask: sample.Mask}
}

func (e *embeddings) similarity(actual, expected string) (float64, error) {
	// Services refuse to embed nothing.
	if blankActual, blankExpected := strings.TrimSpace(actual) == "", strings.TrimSpace(expected) == ""; blankActual && blankExpected {
		return 1, nil
	} else if blankActual || blankExpected {
		return 0, nil
	}
	if e.mask != nil {
		actual, expected = e.mask(actual), e.mask(expected)
	}
	if e.failure == nil {
		e.failure = e.fetch(actual, expected)
	}
	if endsRun(e.ctx, e.failure) {
		e.fatal = e.failure
	}
	if e.failure != nil {
		return 0, e.failure
	}
	return metric.Cosine(e.vectors[actual], e.vectors[expected])
}

func (e *embeddings) fetch(texts ...string) error {
	texts = slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return e.vectors[text] != nil })
	if len(texts) == 0 {
		return nil
	}
	vectors, usage, err := e.client.Embed(e.ctx, texts)
	if e.usage = e.usage.Plus(usage); err != nil {
		return err
	}
	if len(vectors) != len(texts) {
		return fmt.Errorf("the embedder gave %d vectors for %d texts", len(vectors), len(texts))
	}
	if e.vectors == nil {
		e.vectors = map[string][]float32{}
	}
	for i, text := range texts {
		e.vectors[text] = vectors[i]
	}
	return nil
}
