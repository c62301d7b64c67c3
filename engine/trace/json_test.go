package trace

import (
	"encoding/json"
	"reflect"
	"testing"
)

// fill gives every field a value that is not its zero, and that a float could not hold.
func fill(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte(`{"t":1}`))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.String:
		v.SetString(`"<鍵>\`)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(-(1<<62 + 1))
	case v.CanUint():
		v.SetUint(1<<63 + 1)
	default:
		v.SetFloat(0.25)
	}
}

func TestEveryFieldOfEveryEventSurvivesJSON(t *testing.T) {
	for _, empty := range Types() {
		full := reflect.New(reflect.TypeOf(empty))
		fill(full.Elem())
		want := Stamped{T: 7, Repeat: Repeat{Count: 3, Every: 100}, Event: full.Elem().Interface().(Event)}
		got, err := Decode(Encode(full.Interface().(Event)).Repeated(want.T, want.Repeat))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v came back as %+v, %v", want, got, err)
		}
	}
}

func TestTheJSONOfAnEvent(t *testing.T) {
	for want, got := range map[string]json.RawMessage{
		`{"t":5,"type":"review"}`:                               Encode(Review{}).At(5),
		`{"t":5,"type":"keyframe","state":[]}`:                  EncodeKeyframe(nil).At(5),
		`{"t":5,"repeat":[2,9],"type":"diskFault","member":""}`: Encode(DiskFault{}).Repeated(5, Repeat{2, 9}),
	} {
		if string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAReaderPassesOverWhatItDoesNotKnow(t *testing.T) {
	if got, err := Decode([]byte(`{"t":5,"type":"eclipse"}`)); err != nil || got.Event != nil || got.T != 5 {
		t.Errorf("an unknown type gave %+v, %v", got, err)
	}
	if got, err := Decode([]byte(`{"t":5,"type":"exit","status":2,"mood":1}`)); err != nil || got.Event != (Exit{Status: 2}) {
		t.Errorf("an unknown field gave %+v, %v", got, err)
	}
	if _, err := Decode([]byte(`{"t":5,"type":"exit","status":"2"}`)); err == nil {
		t.Error("a field of the wrong type was accepted")
	}
}
