"""What a scene is: validated data with units. Nothing here simulates or draws."""
