package library

import (
	"cmp"
	"fmt"
	"reflect"
)

type number interface{ int64 | uint64 | float64 }

func add[N number](a, b N) N { return a + b }

func subtract[N number](a, b N) N { return a - b }

func multiply[N number](a, b N) N { return a * b }

// An integer that is divided by zero panics, and the template fails with Go's words, as the real one does.
func divide[N number](a, b N) N { return a / b }

func modulo[N int64 | uint64](a, b N) N { return a % b }

// widen gives a number as an int64, a uint64 or a float64, and anything else as nil.
func widen(value any) any {
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return v.Float()
	default:
		return nil
	}
}

func convert[N number](value any) N {
	switch v := widen(value).(type) {
	case int64:
		return N(v)
	case uint64:
		return N(v)
	default:
		return N(v.(float64))
	}
}

// arithmetic makes a function whose left operand comes last, so that it can be piped in. The result is a float if
// either operand is, and unsigned only if both are.
func arithmetic[I, U, F any](
	name string, signed func(a, b int64) I, unsigned func(a, b uint64) U, float func(a, b float64) F,
) func(right, left any) (any, error) {
	return func(right, left any) (any, error) {
		floats, unsigneds := 0, 0
		for _, operand := range []any{left, right} {
			value := reflect.ValueOf(operand)
			switch {
			case value.CanFloat() && float != nil:
				floats++
			case value.CanUint():
				unsigneds++
			case !value.CanInt():
				return nil, fmt.Errorf("%s: unknown type for %q (%T)", name, value, operand)
			}
		}
		switch {
		case floats > 0:
			return float(convert[float64](left), convert[float64](right)), nil
		case unsigneds == 2:
			return unsigned(convert[uint64](left), convert[uint64](right)), nil
		default:
			return signed(convert[int64](left), convert[int64](right)), nil
		}
	}
}

// chooser makes minimum or maximum. The left operand wins if it compares to the right one with this sign.
func chooser(name string, sign int) any {
	compare := arithmetic(name, cmp.Compare[int64], cmp.Compare[uint64], cmp.Compare[float64])
	return func(right, left any) (any, error) {
		order, err := compare(right, left)
		if order == sign {
			return widen(left), err
		}
		return widen(right), err
	}
}

// loop lists the integers from 0, or from a first argument, up to but not including the last.
func (f functions) loop(bounds ...any) ([]int64, error) {
	if len(bounds) != 1 && len(bounds) != 2 {
		return nil, fmt.Errorf("loop: wrong number of arguments, expected 1 or 2, but got %d", len(bounds))
	}
	var start, stop int64
	for _, bound := range bounds {
		next, err := loopBound(bound)
		if err != nil {
			return nil, err
		}
		start, stop = stop, next
	}
	if stop <= start {
		return nil, nil
	}
	f.meter.SpendItems(int(min(uint64(stop-start), 1<<32)))
	integers := make([]int64, 0, stop-start)
	for i := start; i < stop; i++ {
		integers = append(integers, i)
	}
	return integers, nil
}

func loopBound(bound any) (int64, error) {
	switch value := reflect.ValueOf(bound); {
	case value.Kind() == reflect.String:
		return parseInt(value.String())
	case value.CanInt() || value.CanUint():
		return convert[int64](bound), nil
	default:
		return 0, fmt.Errorf("loop: bad argument type: %T", bound)
	}
}
