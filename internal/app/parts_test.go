package app_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/app"
)

func TestSessionsReadInPartsGiveTheResultsOfTheWhole(t *testing.T) {
	a, random := newArchive(t), rand.New(rand.NewPCG(1, 2))
	scripts := func(from, to int) (list []string) {
		for _, n := range random.Perm(to - from) {
			list = append(list, priced(fmt.Sprint("s", from+n), []string{"40", "40", "40", "90"}[random.IntN(4)]))
		}
		return list
	}
	earlier, later := a.add(eval.Header{ID: "a"}, scripts(0, 200)...), a.add(eval.Header{ID: "b"}, scripts(20, 230)...)
	before, err := earlier.Load(false)
	a.check(err)
	after, err := later.Load(false)
	a.check(err)

	var reading app.Reading
	got, err := app.Compare(app.Side{Stored: earlier}, app.Side{Stored: later}, &reading)
	a.check(err)
	want, err := report.Compare(&before, &after)
	a.check(err)
	if !reflect.DeepEqual(got.Result, want) || want.Count(report.Removed) != 20 || want.Count(report.Added) != 30 {
		t.Errorf("in parts %s, whole %s", got.Result.Headline(), want.Headline())
	}
	if done, total := reading.Conversations(); done != 410 || total != 410 {
		t.Errorf("read %d of %d", done, total)
	}

	triage, err := a.Triage(later, "a", nil)
	a.check(err)
	whole := report.Triage(&after, nil)
	if whole.MarkNew(&before, &after); !reflect.DeepEqual(triage.TriageResult, whole) || whole.Groups[0].New == 0 {
		t.Errorf("in parts %+v, whole %+v", triage.TriageResult, whole)
	}
}

func TestExportsReadInPartsAreThoseOfTheWhole(t *testing.T) {
	a := newArchive(t)
	var good, bad []string
	for n := range 150 {
		good, bad = append(good, priced(fmt.Sprint("s", n), "40")), append(bad, priced(fmt.Sprint("s", n), []string{"40", "40", "90"}[n%3]))
	}
	before, err := a.add(eval.Header{ID: "a"}, good...).Load(false)
	a.check(err)
	after, err := a.add(eval.Header{ID: "b"}, bad...).LoadFolded()
	a.check(err)
	for _, format := range report.Formats() {
		var got, want strings.Builder
		options := report.ExportOptions{Suite: true, Traces: true}
		a.check(a.ExportTo(&got, app.Export{Session: "b", Format: format, Baseline: "a", Options: options}))
		options.Baseline = &before
		a.check(report.Export(&want, format, &after, options))
		if diff := cmp.Diff(want.String(), got.String()); diff != "" || !strings.Contains(got.String(), "s149") {
			t.Errorf("%s (-whole +in parts):\n%s", format, diff)
		}
		if slices.Contains([]string{"json", "levelapp"}, format) && !json.Valid([]byte(got.String())) {
			t.Errorf("%s is not JSON", format)
		}
	}
}
