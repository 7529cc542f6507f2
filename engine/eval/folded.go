package eval

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"unique"
)

// Folded is a long text that shares its memory with the texts that repeat parts of it.
//
// Each request to a model, and each judge's prompt, repeats the conversation so far. Held whole, they would take
// memory by the square of the turns. So the text is cut into pieces, and each distinct piece is held once.
type Folded struct {
	pieces []unique.Handle[string]
	// fence is what fenceMark stands for in the pieces.
	fence string
	size  int
}

const (
	// shortestFolded is the length from which folding is worth its time.
	shortestFolded = 16 << 10

	shortestPiece = 1 << 10
	longestPiece  = 8 << 10
	// A piece ends where the top cutBits of a rolling hash are zero, which is about once in a kilobyte.
	cutBits = 10

	fenceMark = "\x00"
)

// Fold returns nil for a text that is too short to gain from it.
func Fold(text string) *Folded {
	if len(text) < shortestFolded {
		return nil
	}
	f := &Folded{size: len(text)}
	if fence := FenceOf(text); fence != "" && !strings.Contains(text, fenceMark) {
		f.fence = strings.Clone(fence) // or it would keep the whole text alive
		text = strings.ReplaceAll(text, fence, fenceMark)
	}
	for text != "" {
		end := endOfPiece(text)
		f.pieces = append(f.pieces, unique.Make(text[:end]))
		text = text[end:]
	}
	return f
}

// endOfPiece cuts by content and not by position, so that text which has moved still gives the same pieces.
func endOfPiece(text string) int {
	limit := min(len(text), longestPiece)
	var hash uint64
	for at := shortestPiece; at < limit; at++ {
		hash = hash<<1 + byteHashes[text[at]]
		if hash>>(64-cutBits) == 0 {
			return at + 1
		}
	}
	return limit
}

var byteHashes = func() (hashes [256]uint64) {
	random := rand.NewPCG(1, 1)
	for i := range hashes {
		hashes[i] = random.Uint64()
	}
	return hashes
}()

var closingTag = regexp.MustCompile(`</[a-z_]+(-[0-9a-z]{6,7}>)`)

// FenceOf finds the code that ends the tags of a judge's prompt, as in </user-1x9k2fa>, or returns "".
// The code differs from prompt to prompt, and would hide that they repeat each other.
func FenceOf(text string) string {
	if match := closingTag.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// String gives the text back.
func (f *Folded) String() string {
	var text strings.Builder
	text.Grow(f.size)
	for _, piece := range f.pieces {
		rest := piece.Value()
		for f.fence != "" {
			before, after, found := strings.Cut(rest, fenceMark)
			if !found {
				break
			}
			text.WriteString(before)
			text.WriteString(f.fence)
			rest = after
		}
		text.WriteString(rest)
	}
	return text.String()
}

// Equal reports whether both are the same text.
func (f *Folded) Equal(other *Folded) bool {
	if f == nil || other == nil {
		return f == other
	}
	return f.fence == other.fence && slices.Equal(f.pieces, other.pieces)
}

// TraceText points at a request, a response or a prompt, which is either plain or folded.
type TraceText struct {
	plain  *string
	folded **Folded
}

// Request points at the request's body.
func (x *Exchange) Request() TraceText { return TraceText{&x.RequestBody, &x.FoldedRequest} }

// Response points at the response's body.
func (x *Exchange) Response() TraceText { return TraceText{&x.ResponseBody, &x.FoldedResponse} }

// Question points at the prompt.
func (t *Trace) Question() TraceText { return TraceText{&t.Prompt, &t.FoldedPrompt} }

// String gives the whole text.
func (t TraceText) String() string {
	if *t.folded != nil {
		return (*t.folded).String()
	}
	return *t.plain
}

// Len is the length of the whole text.
func (t TraceText) Len() int {
	if *t.folded != nil {
		return (*t.folded).size
	}
	return len(*t.plain)
}

// Set replaces the text with a plain one.
func (t TraceText) Set(text string) { *t.plain, *t.folded = text, nil }

// Fold folds the text if it is plain and long.
func (t TraceText) Fold() {
	if folded := Fold(*t.plain); folded != nil {
		*t.plain, *t.folded = "", folded
	}
}

// Unfold makes the text plain.
func (t TraceText) Unfold() { t.Set(t.String()) }

// FoldTraces returns the turn with its long requests, responses and prompts folded.
// Their fields are then empty; UnfoldTraces fills them again, and JSON always has them whole.
func (t Turn) FoldTraces() Turn {
	t.Exchanges = editBodies(t.Exchanges, isLong, TraceText.Fold)
	t.Scores = FoldPrompts(t.Scores)
	return t
}

// UnfoldTraces is the reverse of FoldTraces.
func (t Turn) UnfoldTraces() Turn {
	t.Exchanges = editBodies(t.Exchanges, isFolded, TraceText.Unfold)
	t.Scores = UnfoldPrompts(t.Scores)
	return t
}

// FoldPrompts returns the scores with their long prompts folded.
func FoldPrompts(scores []Score) []Score { return editPrompts(scores, isLong, TraceText.Fold) }

// UnfoldPrompts is the reverse of FoldPrompts.
func UnfoldPrompts(scores []Score) []Score { return editPrompts(scores, isFolded, TraceText.Unfold) }

func isLong(t TraceText) bool   { return len(*t.plain) >= shortestFolded }
func isFolded(t TraceText) bool { return *t.folded != nil }

// editBodies works on a copy, if there is anything to do, because snapshots share their exchanges.
func editBodies(exchanges []Exchange, wanted func(TraceText) bool, edit func(TraceText)) []Exchange {
	copied := false
	for i := range exchanges {
		if !wanted(exchanges[i].Request()) && !wanted(exchanges[i].Response()) {
			continue
		}
		if !copied {
			exchanges, copied = slices.Clone(exchanges), true
		}
		edit(exchanges[i].Request())
		edit(exchanges[i].Response())
	}
	return exchanges
}

// editPrompts is editBodies for scores.
func editPrompts(scores []Score, wanted func(TraceText) bool, edit func(TraceText)) []Score {
	copied := false
	for i := range scores {
		if scores[i].Trace == nil || !wanted(scores[i].Trace.Question()) {
			continue
		}
		if !copied {
			scores, copied = slices.Clone(scores), true
		}
		scores[i].Trace = new(*scores[i].Trace)
		edit(scores[i].Trace.Question())
	}
	return scores
}

// MarshalJSON writes the bodies whole.
func (x Exchange) MarshalJSON() ([]byte, error) {
	type fields Exchange
	x.Request().Unfold()
	x.Response().Unfold()
	return marshalUnescaped(fields(x))
}

// MarshalJSON writes the prompt whole.
func (t Trace) MarshalJSON() ([]byte, error) {
	type fields Trace
	t.Question().Unfold()
	return marshalUnescaped(fields(t))
}

// marshalUnescaped leaves it to the calling encoder whether < and > are escaped.
func marshalUnescaped(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text.Bytes(), err
}
