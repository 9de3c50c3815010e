import type { Random } from "../../world/index.js";

const words = (text: string): string[] => text.split(/\s+/);

const FIRST_NAMES =
  words(`Ada Amir Anika Bruno Carla Chen Dara Diego Edith Elio Farah Felix Greta Hana Hugo Imani Ines Ivo
  Jonas Juno Kai Kira Lars Leila Luca Mara Milo Nadia Nico Noor Olga Omar Paola Pavel Quinn Rania Rui Sana Sven Talia Theo
  Uma Vera Viktor Wanda Xavi Yara Yusuf Zara Zeno`);

const LAST_NAMES = words(`Aldermoor Ashgrove Belcastro Birchall Brannock Calloway Corvane Dalgrave Dunmarrow Eastmere
  Elsworth Fairlow Fennimore Galbrook Greymont Halloran Hartwick Ilvane Inglewood Jarrowby Kestrell Kovarik Larkfield
  Lindqvar Marchetto Merriden Northcote Novarro Oakhurst Okonde Pellerin Penhallow Quillon Ravenor Rosenvald Saltonby
  Sorrelli Tamsworth Thornquist Underhay Valdane Verhoek Westerlin Winslade Yarborough Zelenko`);

const STREETS = words(
  "Alder Beacon Cinder Dovecote Elm Foundry Garnet Harbour Juniper Kiln Lantern Millrace Orchard Quarry",
);
const TOWNS = words(
  "Ashbourne Brightwell Coldwater Dunmere Eastvale Fernhollow Glenrock Highmarsh Kingsmere Larkhaven",
);

/** A person as `inventPerson` makes one. `date_of_birth` is `YYYY-MM-DD`. */
export interface Person {
  readonly name: string;
  readonly email: string;
  readonly phone: string;
  readonly date_of_birth: string;
  readonly street: string;
  readonly city: string;
  readonly postcode: string;
}

/**
 * Invents a person, whose email domain and phone number are from ranges reserved for examples and fiction. Pass another
 * person's `name` to make a namesake.
 */
export function inventPerson(random: Random, name = `${random.pick(FIRST_NAMES)} ${random.pick(LAST_NAMES)}`): Person {
  const twoDigits = (max: number): string => String(random.int(1, max)).padStart(2, "0");
  return {
    name,
    email: `${name.toLowerCase().replaceAll(" ", ".")}${random.int(10, 9999)}@example.${random.pick(["com", "net", "org"])}`,
    phone: `${random.int(201, 989)}-555-01${random.digits(2)}`,
    date_of_birth: `${random.int(1955, 2000)}-${twoDigits(12)}-${twoDigits(28)}`,
    street: `${random.int(1, 240)} ${random.pick(STREETS)} ${random.pick(["Street", "Road", "Lane", "Way"])}`,
    city: random.pick(TOWNS),
    postcode: random.digits(5),
  };
}

/**
 * Normalises the case and spacing of a name to the form that `inventPerson` uses, so that a tool can look it up with
 * `where`. `titleCase(" aDA  example")` is `"Ada Example"`.
 */
export function titleCase(name: string): string {
  return words(name.trim().toLowerCase())
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join(" ");
}
