package shrink

import "slices"

// Reduce is delta debugging: it drops ever smaller chunks of items while holds
// stays true, until no single item can go or the search has ended. It takes holds(items) for granted.
func (s *Search) Reduce(items []int, holds func([]int) bool) []int {
	for size := len(items); size > 0 && len(items) > 0; {
		dropped := false
		// From the end, as later items seldom prepare earlier ones.
		for end := len(items); end > 0 && !s.Ended(); end -= size {
			start := max(end-size, 0)
			rest := slices.Concat(items[:start], items[end:])
			if holds(rest) {
				items = rest
				dropped = true
			}
		}
		if size > 1 {
			size = min((size+1)/2, max(len(items), 1))
		} else if !dropped {
			break
		}
	}
	return items
}

// Without returns a candidate less some items.
func Without(items []int, unwanted ...int) []int {
	sorted := slices.Sorted(slices.Values(unwanted))
	return slices.DeleteFunc(slices.Clone(items), func(item int) bool {
		_, found := slices.BinarySearch(sorted, item)
		return found
	})
}

// With returns a candidate with more items, sorted.
func With(items []int, more ...int) []int {
	return slices.Sorted(slices.Values(slices.Concat(items, more)))
}
