package metric

import "math"

const (
	bleuOrder = 4
	chrfOrder = 6
)

func rougeL(actual, expected string) float64 {
	p := wordPair(actual, expected)
	if p.longer() == 0 {
		return 0
	}
	return share(2*p.commonLength(), len(p.a)+len(p.b))
}

// bleu is sentence BLEU with exponential smoothing, over the orders that actual is long enough for.
func bleu(actual, expected string) float64 {
	p := wordPair(actual, expected)
	if p.sharedRuns(1) == 0 {
		return 0
	}
	orders := min(bleuOrder, len(p.a))
	logSum, smoothing := 0.0, 1.0
	for n := 1; n <= orders; n++ {
		matches := float64(p.sharedRuns(n))
		if matches == 0 {
			smoothing /= 2
			matches = smoothing
		}
		logSum += math.Log(matches / float64(len(p.a)-n+1))
	}
	brevity := min(0, 1-share(len(p.b), len(p.a)))
	return math.Exp(brevity + logSum/float64(orders))
}

// chrF ignores white space, and weighs recall twice as much as precision.
func chrF(actual, expected string) float64 {
	const betaSquared = 4
	p := characterPair(withoutSpace(actual), withoutSpace(expected))
	orders := min(chrfOrder, len(p.a), len(p.b))
	var precision, recall float64
	for n := 1; n <= orders; n++ {
		matches := p.sharedRuns(n)
		precision += share(matches, len(p.a)-n+1) / float64(orders)
		recall += share(matches, len(p.b)-n+1) / float64(orders)
	}
	if precision+recall == 0 {
		return 0
	}
	return min(1, (1+betaSquared)*precision*recall/(betaSquared*precision+recall))
}

// sharedRuns counts the runs of n symbols that both sides hold, each as often as the side with fewer.
func (p pair) sharedRuns(n int) int {
	short, long := p.a, p.b
	if len(short) > len(long) {
		short, long = long, short
	}
	var run [chrfOrder]int32
	left := make(map[[chrfOrder]int32]int32, min(len(short), 1<<12))
	for i := 0; i+n <= len(short); i++ {
		copy(run[:], short[i:i+n])
		left[run]++
	}
	shared := 0
	for i := 0; i+n <= len(long); i++ {
		copy(run[:], long[i:i+n])
		if left[run] > 0 {
			left[run]--
			shared++
		}
	}
	return shared
}
