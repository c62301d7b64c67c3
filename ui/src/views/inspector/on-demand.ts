import { later } from "../shared/later";

const extras = () => import("./extras");

export const Journey = later(async () => (await extras()).Journey);
export const KeyHistory = later(async () => (await extras()).KeyHistory);
export const Leases = later(async () => (await extras()).Leases);
export const Locks = later(async () => (await extras()).Locks);
export const MemberDetails = later(async () => (await extras()).MemberDetails);
export const MessageDetails = later(async () => (await extras()).MessageDetails);
export const Passes = later(async () => (await extras()).Passes);
export const Renders = later(async () => (await extras()).Renders);
export const ReplicaDetails = later(async () => (await extras()).ReplicaDetails);
export const RequestDetails = later(async () => (await extras()).RequestDetails);
export const RowWindow = later(async () => (await extras()).RowWindow);
export const Watchers = later(async () => (await extras()).Watchers);
