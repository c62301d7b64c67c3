package gateway

import (
	"encoding/json"
	"math/bits"
	"reflect"
	"strings"

	"raftarium/engine/internal/refusal"
)

// encode turns a response into JSON. Its fields' tags give the names and the order of etcd's own messages.
func (g Gateway) encode(message any) (string, error) {
	if err := checkAnswerSize(message); err != nil {
		return "", err
	}
	return g.marshal(message), nil
}

func checkAnswerSize(message any) error {
	if protoSize(message) > maxAnswerBytes {
		return refusal.Errorf("the answer is over the limit of %d MiB; ask for fewer keys", maxAnswerBytes>>20)
	}
	return nil
}

func (g Gateway) marshal(message any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(g.isLegacy())
	if err := encoder.Encode(message); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// protoSize is the size that a message would have as a protocol buffer, which is what gRPC's limits count.
// It takes each field's number to need one byte, as all but a comparison's range_end do.
func protoSize(message any) int { return messageSize(reflect.Indirect(reflect.ValueOf(message))) }

func messageSize(message reflect.Value) (size int) {
	for i := range message.NumField() {
		switch field := message.Field(i); {
		case field.IsZero():
		case field.Kind() == reflect.Slice:
			for j := range field.Len() {
				size += fieldSize(field.Index(j))
			}
		case field.Kind() == reflect.Struct && message.Type().Field(i).Anonymous:
			size += messageSize(field)
		default:
			size += fieldSize(reflect.Indirect(field))
		}
	}
	return size
}

func fieldSize(field reflect.Value) int {
	const numberBytes = 1
	switch {
	case field.CanInt():
		return numberBytes + varintSize(uint64(field.Int()))
	case field.CanUint():
		return numberBytes + varintSize(field.Uint())
	case field.Kind() == reflect.Bool:
		return numberBytes + 1
	}
	var length int
	if field.Kind() == reflect.String {
		length = field.Len()
	} else {
		length = messageSize(field)
	}
	return numberBytes + varintSize(uint64(length)) + length
}

func varintSize(n uint64) int { return (bits.Len64(n|1) + 6) / 7 }
