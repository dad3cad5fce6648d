package eval

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A fraction is one case's part in a figure. The figure is the sum of the numerators over the sum of the denominators.
type fraction struct{ numerator, denominator float64 }

func (f fraction) value() float64 { return f.numerator / f.denominator }

// count adds one item, and adds it to the numerator too if it is a hit.
func (f *fraction) count(hit bool) {
	f.denominator++
	if hit {
		f.numerator++
	}
}

// sumAt adds up the fractions at some indexes, which may repeat.
func sumAt(fractions []fraction, indexes []int) fraction {
	var sum fraction
	for _, i := range indexes {
		sum.numerator += fractions[i].numerator
		sum.denominator += fractions[i].denominator
	}
	return sum
}

// allIndexes returns 0 to n-1.
func allIndexes(n int) []int {
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// wilson returns a proportion with its Wilson score interval, which is sound even at 0 and at 1.
func wilson(fractions []fraction) Figure {
	const z = 1.959964 // for 95%
	sum := sumAt(fractions, allIndexes(len(fractions)))
	if sum.denominator == 0 {
		return Figure{High: 1}
	}
	p, n := sum.value(), sum.denominator
	centre := p + z*z/(2*n)
	spread := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return Figure{Value: p, Low: max((centre-spread)/scale, 0), High: min((centre+spread)/scale, 1), Of: int(n)}
}

// bootstrap returns a figure with an interval from resampling the cases. If baseline is not nil,
// the figure is the difference from it, and each sample takes the same cases from both.
func bootstrap(fractions, baseline []fraction) Figure {
	const samples = 2000
	estimate := func(indexes []int) float64 {
		value := sumAt(fractions, indexes).value()
		if baseline != nil {
			value -= sumAt(baseline, indexes).value()
		}
		return value
	}
	value := estimate(allIndexes(len(fractions)))
	if math.IsNaN(value) {
		return Figure{}
	}

	random := rand.New(rand.NewPCG(1, 1))
	indexes := make([]int, len(fractions))
	var estimates []float64
	for range samples {
		for i := range indexes {
			indexes[i] = random.IntN(len(fractions))
		}
		sampled := estimate(indexes)
		if !math.IsNaN(sampled) {
			estimates = append(estimates, sampled)
		}
	}
	slices.Sort(estimates)
	tail := len(estimates) / 40 // 2.5% at each end
	return Figure{Value: value, Low: estimates[tail], High: estimates[len(estimates)-1-tail], Of: len(fractions)}
}
