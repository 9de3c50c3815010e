export type { Actors, Fact, LaterRequest, Offer, User, UserBrief, UserReply } from "./actors.js";
export { ASKS, phrases } from "./asks.js";
export { userFor } from "./guided-user.js";
export { askJudge, findsFalseClaim } from "./judge.js";
export { FUNCTION_WORDS, intentOf, isQuestion, wordSet, wordsOf } from "./reading/index.js";
export { warmUpReading } from "./scripted-user.js";
