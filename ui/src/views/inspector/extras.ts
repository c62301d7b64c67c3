// The parts of the inspector that a first picture does without. They come as one download.
export { MessageDetails } from "../message/details";
export { Journey, RequestDetails } from "./journey";
export { KeyHistory } from "./key-history";
export { Leases } from "./leases";
export { Locks } from "./locks";
export { MemberDetails } from "./member";
export { Passes, Renders, ReplicaDetails } from "./replica";
export { RowWindow } from "./row-window";
export { Watchers } from "./watchers";
