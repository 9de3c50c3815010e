// The other parties in an episode: the simulated user, played by a script or a model, and the judge of rubrics.
// reading/ works out what an agent's message asks, and script.ts decides the user's answer.
export type { Actors, Fact, LaterRequest, Offer, User, UserBrief, UserReply } from "./actors.js";
export { ASKS, phrases } from "./asks.js";
export { userFor } from "./guided-user.js";
export { askJudge, findsFalseClaim } from "./judge.js";
export { FUNCTION_WORDS, intentOf, isQuestion, wordSet, wordsOf } from "./reading/index.js";
export { warmUpReading } from "./scripted-user.js";
