import { lazy } from "../shared/lazy";

const extras = () => import("./extras");

export const Journey = lazy(async () => (await extras()).Journey);
export const KeyHistory = lazy(async () => (await extras()).KeyHistory);
export const Leases = lazy(async () => (await extras()).Leases);
export const Locks = lazy(async () => (await extras()).Locks);
export const MemberDetails = lazy(async () => (await extras()).MemberDetails);
export const MessageDetails = lazy(async () => (await extras()).MessageDetails);
export const Passes = lazy(async () => (await extras()).Passes);
export const Renders = lazy(async () => (await extras()).Renders);
export const ReplicaDetails = lazy(async () => (await extras()).ReplicaDetails);
export const RequestDetails = lazy(async () => (await extras()).RequestDetails);
export const RowWindow = lazy(async () => (await extras()).RowWindow);
export const Watchers = lazy(async () => (await extras()).Watchers);
