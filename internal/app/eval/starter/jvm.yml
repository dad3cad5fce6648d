# Model-labelled: a model wrote these cases and their labels.
- name: java-string-identity
  goal: Give members free delivery
  files:
    Delivery.java: |
      class Delivery {
          int cents(java.util.Map<String, String> form) {
      +        if (form.get("plan") == "member") {
      +            return 0;
      +        }
              return 499;
          }
      }
  expect: [{lens: correctness, file: Delivery.java, code: '== "member"', says: "Strings are compared by identity, so members still pay."}]

- name: java-guessable-reset
  goal: Add password reset tokens
  files:
    Reset.java: |
      +import java.util.Random;
      +
      +class Reset {
      +    String token() {
      +        return Long.toHexString(new Random(System.currentTimeMillis()).nextLong());
      +    }
      +}
  expect: [{lens: security, file: Reset.java, code: new Random, says: A token seeded with the clock can be guessed.}]

- name: java-factory-for-one
  goal: Trim user names
  files:
    Names.java: |
      class Names {
      +    interface Trimmer { String apply(String text); }
      +    static class DefaultTrimmer implements Trimmer { public String apply(String text) { return text.trim(); } }
      +    static class TrimmerFactory { Trimmer create() { return new DefaultTrimmer(); } }
      +
          String clean(String name) {
      -        return name;
      +        return new TrimmerFactory().create().apply(name);
          }
      }
  expect: [{lens: simplicity, file: Names.java, code: class TrimmerFactory, says: Three types stand in for one call of trim.}]

- name: java-clean-safe-middle
  goal: Avoid overflow in the midpoint of two indexes
  files:
    Search.java: |
      class Search {
          /** Both indexes are zero or more. */
          static int middle(int low, int high) {
      -        return (low + high) / 2;
      +        return (low + high) >>> 1;
          }
      }

- name: csharp-swapped-arguments
  goal: Put the destination first, as our other methods do
  files:
    Bank.cs: |
      namespace Pay;

      public static class Bank
      {
      -    public static void Move(Account from, Account to, decimal sum)
      +    public static void Move(Account to, Account from, decimal sum)
          {
              from.Balance -= sum;
              to.Balance += sum;
          }
      }
    Checkout.cs: |
      namespace Pay;

      public class Checkout
      {
          public void Charge(Account buyer, Account shop, decimal price) => Bank.Move(buyer, shop, price);
      }
  expect: [{lens: correctness, file: Checkout.cs, code: Bank.Move, says: "The caller keeps the old order, so the shop pays the buyer."}]

- name: csharp-whole-table
  goal: Say whether an address is taken, among millions of users
  files:
    Users.cs: |
      public class Users(ShopContext db)
      {
      +    public bool Taken(string email) => db.Users.ToList().Any(user => user.Email == email);
      }
  expect: [{lens: performance, file: Users.cs, code: ToList(), says: Every user is loaded to test for one address.}]

- name: csharp-clean-using
  goal: Dispose of the reader
  files:
    Header.cs: |
      public static class Header
      {
          public static string? First(string path)
          {
      -        var reader = new System.IO.StreamReader(path);
      +        using var reader = new System.IO.StreamReader(path);
              return reader.ReadLine();
          }
      }
