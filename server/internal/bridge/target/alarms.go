package target

import (
	"regexp"
	"strconv"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

var alarmPattern = regexp.MustCompile(`^(?:memberID:\s*(\d+)\s+)?alarm:\s*(\w+)`)

// Alarms parts a status's errors into alarms and the rest. etcd's own request to list the alarms
// goes through Raft, so it would add an entry to the log each time.
func Alarms(status *pb.StatusResponse) (alarms []*pb.AlarmMember, others []string) {
	for _, text := range status.GetErrors() {
		parts := alarmPattern.FindStringSubmatch(text)
		if parts == nil {
			others = append(others, strings.TrimPrefix(text, "etcdserver: "))
			continue
		}
		member, _ := strconv.ParseUint(parts[1], 10, 64) // an ID of 0 is left out of the text
		alarms = append(alarms, &pb.AlarmMember{MemberID: member, Alarm: pb.AlarmType(pb.AlarmType_value[parts[2]])})
	}
	return alarms, others
}
