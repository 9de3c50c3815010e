import { Playground } from "./playground/playground.js";
import { mount } from "./shared/mount.js";

mount(<Playground />);
