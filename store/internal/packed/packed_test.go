package packed

import (
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"audition/engine/eval"
)

// Every field is filled at random, so one that is added to eval.Outcome but not packed fails here.
func TestEveryFieldOfAnOutcomeComesBack(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 20 {
		value, _ := quick.Value(reflect.TypeFor[[]Outcome](), random)
		want := value.Interface().([]Outcome)
		got, err := AppendOutcomes(nil, Outcomes(want))
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	}
}

func FuzzUnpacking(f *testing.F) {
	f.Add(Outcomes([]Outcome{{Slot: 3, Outcome: eval.Outcome{Faults: []string{"judge"}, Latencies: []eval.Millis{1.5}}}}))
	f.Add(Index([]eval.Script{{ID: "book", Tags: []string{"smoke"}}}))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, data []byte) {
		if index, _ := ReadIndex(data); len(index) > len(data) {
			t.Errorf("%d scripts from %d bytes", len(index), len(data))
		}
		outcomes, err := AppendOutcomes(nil, data)
		if err != nil {
			return
		}
		if again, err := AppendOutcomes(nil, Outcomes(outcomes)); err != nil || len(again) != len(outcomes) {
			t.Errorf("%d outcomes came back as %d: %v", len(outcomes), len(again), err)
		}
	})
}
