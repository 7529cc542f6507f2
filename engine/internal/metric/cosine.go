package metric

import (
	"errors"
	"math"
)

// Cosine is the similarity of two embeddings. Opposed directions count as 0.
func Cosine(a, b []float32) (float64, error) {
	if len(a) != len(b) {
		return 0, errors.New("the embedder gave vectors of different lengths")
	}
	var dot, squareA, squareB float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		dot, squareA, squareB = dot+x*y, squareA+x*x, squareB+y*y
	}
	cosine := dot / math.Sqrt(squareA*squareB)
	if math.IsNaN(cosine) {
		return 0, errors.New("the embedder gave an empty vector")
	}
	return min(max(cosine, 0), 1), nil
}
