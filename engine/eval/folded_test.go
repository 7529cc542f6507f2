package eval

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unique"
	"unsafe"
	"weak"
)

// growingPrompts each repeat the one before, behind an opening of another length and with another fence.
func growingPrompts(count int) (prompts []string) {
	random, history := rand.New(rand.NewPCG(1, 2)), ""
	for i := range count {
		for range 40 {
			history += fmt.Sprintf("<user-CODE>café order %d</user-CODE>\n", random.Uint64())
		}
		prompts = append(prompts, strings.Repeat("x", i)+strings.ReplaceAll(history, "CODE", fmt.Sprint(1_000_000+i)))
	}
	return prompts
}

func TestFoldedTextsShareWhatTheyRepeat(t *testing.T) {
	whole, pieces := 0, map[unique.Handle[string]]bool{}
	for _, prompt := range growingPrompts(200)[10:] {
		folded := Fold(prompt)
		if folded.String() != prompt {
			t.Fatal("a folded text came back changed")
		}
		whole += len(prompt)
		for _, piece := range folded.pieces {
			pieces[piece] = true
		}
	}
	held := 0
	for piece := range pieces {
		held += len(piece.Value())
	}
	if held > whole/20 {
		t.Errorf("%d of %d bytes are held", held, whole)
	}
}

func TestAFoldedTextLetsTheWholeOneGo(t *testing.T) {
	text := growingPrompts(20)[19]
	whole, folded := weak.Make(unsafe.StringData(text)), Fold(text)
	runtime.GC()
	if whole.Value() != nil {
		t.Error("the whole text is still held")
	}
	runtime.KeepAlive(folded)
}

func TestATextThatHoldsTheFenceMarkComesBackUnchanged(t *testing.T) {
	text := growingPrompts(20)[19] + fenceMark + "\xff"
	if Fold(text).String() != text {
		t.Error("the text changed")
	}
}

func TestFoldingChangesNeitherTheOriginalNorItsJSON(t *testing.T) {
	long := growingPrompts(20)[19]
	build := func() Turn {
		exchanges := []Exchange{{RequestBody: long, ResponseBody: "short"}}
		return Turn{Reply: Reply{Exchanges: exchanges}, Scores: []Score{{}, {Trace: &Trace{Prompt: long}}}}
	}
	turn := build()
	folded := turn.FoldTraces()
	if folded.Exchanges[0].RequestBody != "" || folded.Scores[1].Trace.Prompt != "" {
		t.Error("the long texts are still whole")
	}
	if !reflect.DeepEqual(turn, build()) || !reflect.DeepEqual(folded.UnfoldTraces(), build()) {
		t.Error("the turn changed")
	}
	got, _ := json.Marshal(folded)
	want, _ := json.Marshal(turn)
	if string(got) != string(want) || len(got) < 2*len(long) {
		t.Error("the JSON differs")
	}
}
