package llm

import (
	"context"
	"fmt"
	"slices"

	openai "github.com/sashabaranov/go-openai"

	"audition/engine/eval"
	"audition/engine/internal/llm/goopenai"
	"audition/engine/internal/transport"
)

// embeddingBatch is within what the common servers take in one call.
const embeddingBatch = 32

const routeEmbeddings = "/embeddings"

// Embed returns one vector for each text, in order, all of one length.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, eval.Usage, error) {
	if c.model.Provider == providerAnthropic {
		return nil, eval.Usage{}, fmt.Errorf("%s: Anthropic has no embeddings; name another embedder, such as openai/text-embedding-3-small", c.model.Name)
	}
	var response Response
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, embeddingBatch) {
		d := c.dialect.Load()
		err := c.run(ctx, &response, job{dialect: d, route: routeEmbeddings, send: func(a *attempt) (err error) {
			a.Fields = d.parameters.fields
			vectors, err = a.embed(batch, vectors)
			return err
		}})
		if err != nil {
			return nil, response.Usage, err
		}
	}
	return vectors, response.Usage, nil
}

// embed appends the vectors of texts, or returns vectors unchanged with an error.
func (a *attempt) embed(texts []string, vectors [][]float32) ([][]float32, error) {
	answer, err := goopenai.Poster(&a.Call).CreateEmbeddings(a.Context, openai.EmbeddingRequest{Input: texts, Model: openai.EmbeddingModel(a.client.model.Model)})
	if err != nil {
		return vectors, err
	}
	a.answered, a.Tokens.Input = true, answer.Usage.PromptTokens
	if len(answer.Data) != len(texts) {
		return vectors, &transport.Failure{Cause: transport.CauseUnreadable, Message: fmt.Sprintf("%d embeddings came for %d texts", len(answer.Data), len(texts))}
	}
	slices.SortStableFunc(answer.Data, func(a, b openai.Embedding) int { return a.Index - b.Index })
	longer := vectors
	for _, item := range answer.Data {
		longer = append(longer, item.Embedding)
		if len(item.Embedding) == 0 || len(item.Embedding) != len(longer[0]) {
			return vectors, &transport.Failure{Cause: transport.CauseUnreadable, Message: "the embeddings are empty or differ in length"}
		}
	}
	return longer, nil
}
