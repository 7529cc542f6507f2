package widget_test

import (
	"slices"
	"testing"

	"audition/tui/internal/widget"
)

func TestNamesThatShareAStartStayApart(t *testing.T) {
	names := []string{"short", "airline-task-0001", "airline-task-0002", "airline-task-0102", "refund-flow-card-long-ending", "refund-flow-cash-long-ending", "予約予約予約予約一", "予約予約予約予約二"}
	for width := 6; width < 30; width++ {
		short := widget.Distinct(names, width)
		if len(slices.Compact(slices.Sorted(slices.Values(short)))) != len(names) || slices.ContainsFunc(short, func(name string) bool { return widget.Width(name) > width }) {
			t.Errorf("at %d: %q", width, short)
		}
	}
	if got := widget.Distinct(names, 12)[1]; got != "airline…0001" {
		t.Errorf("got %q", got)
	}
}

func TestNamesKeepTheirUsefulHalf(t *testing.T) {
	for _, test := range []struct{ names, want []string }{
		{[]string{"customer-support-refund", "customer-support-hello"}, []string{"…refund", "…hello"}},
		{[]string{"gpt-5.4-mini+brief", "gpt-5.4-nano+brief", "gpt-5.4-nano+warm"}, []string{"…mini+brief", "…nano+brief", "…nano+warm"}},
		{[]string{"refund-of-an-old-order"}, []string{"refund-of-an-…"}},
	} {
		if got := widget.Distinct(test.names, 14); !slices.Equal(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
