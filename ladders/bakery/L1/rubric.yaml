Quantities:
  - id: ordered
    text: Each bread has its total from the order.
    check: ordered
  - id: spares
    text: The usual spare loaves are added to each bread.
    check: spares
    needs: [spares]
Dough:
  - id: water
    text: The water follows the current recipe.
    check: water
    needs: [hydration]
  - id: piece
    text: The loaves are scaled at this customer's weight.
    check: piece
    args: {lesson: first_piece}
    needs: [first_piece]
Paperwork:
  - id: supplier_number
    text: The sheet carries the bakery's supplier number.
    check: supplier_number
    needs: [supplier_number]
