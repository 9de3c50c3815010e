import { basicTasks } from "./basic.ts";

export default [...basicTasks];
